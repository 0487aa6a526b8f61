/** The PowerMonitor's reconciler, and the folding of its nodes into its status. */
@NullMarked
package io.powermon.operator.monitor;

import org.jspecify.annotations.NullMarked;
