/** The agent's state as Prometheus metrics. */
@NullMarked
package io.powermon.agent.metrics;

import org.jspecify.annotations.NullMarked;
