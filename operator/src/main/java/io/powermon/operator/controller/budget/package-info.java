/** Reconciles PowerBudgets: writes their statuses and Events. */
@NullMarked
package io.powermon.operator.controller.budget;

import org.jspecify.annotations.NullMarked;
