/** Connections and transactions, the same on SQLite and PostgreSQL. */
@NullMarked
package io.powermon.ledger.db;

import org.jspecify.annotations.NullMarked;
