/** Reads the files that agent 0.1.0 left, for their one conversion. */
@NullMarked
package io.powermon.agent.state.earlier;

import org.jspecify.annotations.NullMarked;
