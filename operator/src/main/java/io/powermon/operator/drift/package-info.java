/** Restarting agents that leak handles, without ever making things worse. */
@NullMarked
package io.powermon.operator.drift;

import org.jspecify.annotations.NullMarked;
