/** The processors' own energy counters, through powercap or the model-specific registers. */
@NullMarked
package io.powermon.agent.source.rapl;

import org.jspecify.annotations.NullMarked;
