/** The PowerBudget's reconciler: status, conditions and Events. */
@NullMarked
package io.powermon.operator.budgetstatus;

import org.jspecify.annotations.NullMarked;
