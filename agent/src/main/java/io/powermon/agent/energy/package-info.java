/** From readings to joules. Time without a trustworthy reading is booked as a gap, never guessed. */
@NullMarked
package io.powermon.agent.energy;

import org.jspecify.annotations.NullMarked;
