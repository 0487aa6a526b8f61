/** Builds a PowerMonitor's status from the states of its nodes. */
@NullMarked
package io.powermon.operator.controller.monitor.model;

import org.jspecify.annotations.NullMarked;
