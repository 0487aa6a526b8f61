package io.powermon.operator.controller.monitor.model;

/** Whether energy is reaching the ledger, as the reason and message of the condition {@code Accounting}. */
public record LedgerHealth(State state, String message) {
    public enum State {
        Off,
        Starting,
        Recording,
        LedgerFailing
    }
}
