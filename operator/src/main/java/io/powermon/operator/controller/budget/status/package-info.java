/** The PowerBudget's reconciler: status, conditions and Events. */
@NullMarked
package io.powermon.operator.controller.budget.status;

import org.jspecify.annotations.NullMarked;
