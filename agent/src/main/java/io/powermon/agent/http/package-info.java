/** The agent's port: metrics and probes. */
@NullMarked
package io.powermon.agent.http;

import org.jspecify.annotations.NullMarked;
