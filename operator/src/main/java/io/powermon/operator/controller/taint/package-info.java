/** Writes the budgets' taint to Nodes. */
@NullMarked
package io.powermon.operator.controller.taint;

import org.jspecify.annotations.NullMarked;
