/** Connections and transactions, the same on SQLite and PostgreSQL. */
@NullMarked
package io.powermon.ledger.sql;

import org.jspecify.annotations.NullMarked;
