/** Keeps the meter's totals on the host. */
@NullMarked
package io.powermon.agent.state.checkpoint;

import org.jspecify.annotations.NullMarked;
