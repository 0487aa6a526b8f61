/** Compares the nodes' power with each PowerBudget, and builds its status and messages. */
@NullMarked
package io.powermon.operator.controller.budget.model;

import org.jspecify.annotations.NullMarked;
