/** The agent's port: metrics and probes. */
@NullMarked
package io.powermon.agent.metrics.http;

import org.jspecify.annotations.NullMarked;
