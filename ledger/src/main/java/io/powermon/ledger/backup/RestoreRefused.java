package io.powermon.ledger.backup;

import io.powermon.ledger.db.LedgerException;

/** A restore that did not happen, and has changed nothing. The message says why. */
public final class RestoreRefused extends LedgerException {
    RestoreRefused(String why) {
        super(why);
    }

    static RestoreRefused damaged(String how) {
        return new RestoreRefused("the backup is damaged or incomplete: " + how);
    }
}
