/** Each monitor's DaemonSet, and why its pods might not run. */
@NullMarked
package io.powermon.operator.rollout;

import org.jspecify.annotations.NullMarked;
