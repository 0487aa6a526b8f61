/**
 * Writes to the ledger: adds the nodes' records, expires old rows and repairs wrong ones. Each method works within the
 * caller's transaction.
 */
@NullMarked
package io.powermon.ledger.ingest;

import org.jspecify.annotations.NullMarked;
