/** Creates each monitor's agent DaemonSet, and undoes edits to it. */
@NullMarked
package io.powermon.operator.controller.daemonset;

import org.jspecify.annotations.NullMarked;
