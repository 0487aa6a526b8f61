/** Decides which nodes get the budgets' taint, and when each is released. */
@NullMarked
package io.powermon.operator.controller.taint.model;

import org.jspecify.annotations.NullMarked;
