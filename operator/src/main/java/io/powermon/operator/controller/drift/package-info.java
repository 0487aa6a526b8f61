/** Restarting agents that leak handles, without ever making things worse. */
@NullMarked
package io.powermon.operator.controller.drift;

import org.jspecify.annotations.NullMarked;
