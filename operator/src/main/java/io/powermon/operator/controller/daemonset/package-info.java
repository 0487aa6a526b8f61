/** Each monitor's DaemonSet, and why its pods might not run. */
@NullMarked
package io.powermon.operator.controller.daemonset;

import org.jspecify.annotations.NullMarked;
