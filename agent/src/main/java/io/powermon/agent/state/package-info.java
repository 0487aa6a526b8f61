/** What the agent keeps on the host, so that no energy is lost when it restarts. */
@NullMarked
package io.powermon.agent.state;

import org.jspecify.annotations.NullMarked;
