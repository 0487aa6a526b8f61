/** Records and carries out the restarts of agents that leak handles. */
@NullMarked
package io.powermon.operator.controller.drift;

import org.jspecify.annotations.NullMarked;
