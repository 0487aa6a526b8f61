/** The {@code powermon-agent} command, which wires the other packages together. */
@NullMarked
package io.powermon.agent.cli;

import org.jspecify.annotations.NullMarked;
