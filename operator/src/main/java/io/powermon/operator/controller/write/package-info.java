/** The operator's writes to the API server: one queue, in order of urgency, within the write budget. */
@NullMarked
package io.powermon.operator.controller.write;

import org.jspecify.annotations.NullMarked;
