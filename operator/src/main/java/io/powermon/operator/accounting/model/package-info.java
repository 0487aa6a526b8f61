/** Decides which clock the ledger uses and what a Job's annotations say, without a client or a database. */
@NullMarked
package io.powermon.operator.accounting.model;

import org.jspecify.annotations.NullMarked;
