/** Starting and stopping the operator's background work, and its health checks. */
@NullMarked
package io.powermon.operator.lifecycle;

import org.jspecify.annotations.NullMarked;
