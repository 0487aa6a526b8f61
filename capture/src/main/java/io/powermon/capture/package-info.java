/** Captures: the questions that a program asked of its devices, with their answers and times. It knows no protocol. */
@NullMarked
package io.powermon.capture;

import org.jspecify.annotations.NullMarked;
