/** Judging power against PowerBudgets. It only observes. */
@NullMarked
package io.powermon.operator.controller.budget.evaluation;

import org.jspecify.annotations.NullMarked;
