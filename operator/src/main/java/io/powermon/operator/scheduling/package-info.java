/** The operator's clock, and the scheduler that runs all of its periodic tasks. */
@NullMarked
package io.powermon.operator.scheduling;

import org.jspecify.annotations.NullMarked;
