/** Starts and stops the operator, and answers its health checks. */
@NullMarked
package io.powermon.operator.lifecycle;

import org.jspecify.annotations.NullMarked;
