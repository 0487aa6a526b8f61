/** Nodes: which monitor each belongs to, what it is told, and how far its last report can be trusted. */
@NullMarked
package io.powermon.operator.controller.node;

import org.jspecify.annotations.NullMarked;
