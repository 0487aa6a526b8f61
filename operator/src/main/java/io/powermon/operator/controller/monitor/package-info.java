/** The PowerMonitor's reconciler, and the folding of its nodes into its status. */
@NullMarked
package io.powermon.operator.controller.monitor;

import org.jspecify.annotations.NullMarked;
