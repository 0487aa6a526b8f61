/** Reads the ledger: what was asked for, the rows, and their CSV and JSON. */
@NullMarked
package io.powermon.ledger.query;

import org.jspecify.annotations.NullMarked;
