/** What the agent keeps on the host, so that its totals outlive it. */
@NullMarked
package io.powermon.agent.checkpoint;

import org.jspecify.annotations.NullMarked;
