/** Keeps the state of every node current, and writes its label and its NodePower. */
@NullMarked
package io.powermon.operator.controller.node;

import org.jspecify.annotations.NullMarked;
