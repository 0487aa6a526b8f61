/** The long-running agent's sampling loop, and the state that it publishes. */
@NullMarked
package io.powermon.agent.daemon;

import org.jspecify.annotations.NullMarked;
