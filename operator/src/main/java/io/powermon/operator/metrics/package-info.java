/** The operator's own figures, for Prometheus. */
@NullMarked
package io.powermon.operator.metrics;

import org.jspecify.annotations.NullMarked;
