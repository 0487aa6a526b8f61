/** The one place that decides whether a number from the hardware can be believed. */
@NullMarked
package io.powermon.energy.plausibility;

import org.jspecify.annotations.NullMarked;
