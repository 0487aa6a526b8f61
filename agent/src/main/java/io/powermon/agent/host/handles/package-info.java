/** Open handles, as the kernel counts them: the agent's own, and other programs' on the IPMI interface. */
@NullMarked
package io.powermon.agent.host.handles;

import org.jspecify.annotations.NullMarked;
