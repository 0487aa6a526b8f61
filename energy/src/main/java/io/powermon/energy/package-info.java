/** What can be measured. This module turns readings into joules, and does no I/O. */
@NullMarked
package io.powermon.energy;

import org.jspecify.annotations.NullMarked;
