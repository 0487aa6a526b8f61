package io.powermon.operator.accounting;

import io.powermon.ledger.db.LedgerException;

/** A write that was not made, because the ledger has been replaced by a backup and lacks what the operator had told it. */
final class LedgerRestored extends LedgerException {
    LedgerRestored() {
        super("the ledger has just been restored");
    }
}
