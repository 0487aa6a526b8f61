/** Deletes expired rows and repairs wrong ones. Each method works within the caller's transaction. */
@NullMarked
package io.powermon.ledger.maintenance;

import org.jspecify.annotations.NullMarked;
