/** The pass over all nodes that everything else reads from. */
@NullMarked
package io.powermon.operator.controller.sync;

import org.jspecify.annotations.NullMarked;
