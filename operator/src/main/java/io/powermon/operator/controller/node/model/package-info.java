/** Decides which monitor a node belongs to, whether its report can be used, and what must be written for it. */
@NullMarked
package io.powermon.operator.controller.node.model;

import org.jspecify.annotations.NullMarked;
