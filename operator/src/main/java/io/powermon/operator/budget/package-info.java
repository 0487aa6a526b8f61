/** Judging power against PowerBudgets. It only observes. */
@NullMarked
package io.powermon.operator.budget;

import org.jspecify.annotations.NullMarked;
