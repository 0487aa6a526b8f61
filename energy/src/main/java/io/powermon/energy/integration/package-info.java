/** Turns successive readings into joules. Time without a trustworthy reading is a gap, and is never guessed. */
@NullMarked
package io.powermon.energy.integration;

import org.jspecify.annotations.NullMarked;
