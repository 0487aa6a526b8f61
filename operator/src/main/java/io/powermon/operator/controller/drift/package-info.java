/** Records and carries out the restarts of agents that leak handles or hang. */
@NullMarked
package io.powermon.operator.controller.drift;

import org.jspecify.annotations.NullMarked;
