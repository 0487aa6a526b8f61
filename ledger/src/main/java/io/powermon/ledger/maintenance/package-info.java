/** Deletes expired rows, and moves the times that a wrong clock stored. Each method works within the caller's transaction. */
@NullMarked
package io.powermon.ledger.maintenance;

import org.jspecify.annotations.NullMarked;
