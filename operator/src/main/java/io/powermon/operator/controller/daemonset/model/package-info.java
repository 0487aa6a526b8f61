/** Builds the agents' DaemonSet, and reads from a pod why its agent does not run. */
@NullMarked
package io.powermon.operator.controller.daemonset.model;

import org.jspecify.annotations.NullMarked;
