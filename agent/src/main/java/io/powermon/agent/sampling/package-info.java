/** Reads the sources on threads of their own, chooses among them, and folds the results into a snapshot. */
@NullMarked
package io.powermon.agent.sampling;

import org.jspecify.annotations.NullMarked;
