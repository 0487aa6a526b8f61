/** Reconciles PowerMonitors: writes their statuses and Events, and asks for their DaemonSets. */
@NullMarked
package io.powermon.operator.controller.monitor;

import org.jspecify.annotations.NullMarked;
