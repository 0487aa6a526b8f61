/** Exports the monitors', budgets' and operator's figures to Prometheus. */
@NullMarked
package io.powermon.operator.metrics;

import org.jspecify.annotations.NullMarked;
