/** The operator's own settings, which the chart passes in its environment. */
@NullMarked
package io.powermon.operator.config;

import org.jspecify.annotations.NullMarked;
