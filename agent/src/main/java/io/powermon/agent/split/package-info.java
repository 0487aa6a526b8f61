/** Divides the node's energy among pods, the system and idle. Pure functions, whose records are a stored format. */
@NullMarked
package io.powermon.agent.split;

import org.jspecify.annotations.NullMarked;
