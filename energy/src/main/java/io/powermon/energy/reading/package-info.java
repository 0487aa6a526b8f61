/** What a source returns: a gauge, counters, or a fault that says why there is neither. */
@NullMarked
package io.powermon.energy.reading;

import org.jspecify.annotations.NullMarked;
