/** Runs the node pass once a second, and triggers the reconcilers with its result. */
@NullMarked
package io.powermon.operator.controller.sync;

import org.jspecify.annotations.NullMarked;
