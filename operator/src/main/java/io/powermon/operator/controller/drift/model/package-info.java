/** Finds the agents that leak handles or hang, and decides which of them to restart. */
@NullMarked
package io.powermon.operator.controller.drift.model;

import org.jspecify.annotations.NullMarked;
