/** What the agent needs of the node's kernel, apart from power readings. */
@NullMarked
package io.powermon.agent.host;

import org.jspecify.annotations.NullMarked;
