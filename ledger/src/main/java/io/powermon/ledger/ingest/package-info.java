/** Adds the nodes' records to the ledger. Each method works within the caller's transaction. */
@NullMarked
package io.powermon.ledger.ingest;

import org.jspecify.annotations.NullMarked;
