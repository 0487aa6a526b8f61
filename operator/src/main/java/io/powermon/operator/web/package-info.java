/** The read-only page and the reports, on the pod's loopback. */
@NullMarked
package io.powermon.operator.web;

import org.jspecify.annotations.NullMarked;
