package io.powermon.operator.controller.monitor.model;

/** Whether energy is reaching the ledger, as the reason and message of the condition {@code Accounting}. */
public record LedgerHealth(Reason state, String message) {
    public enum Reason {
        Off,
        Starting,
        Recording,
        LedgerFailing
    }
}
