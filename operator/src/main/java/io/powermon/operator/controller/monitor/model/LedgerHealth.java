package io.powermon.operator.controller.monitor.model;

/** Whether energy is reaching the ledger, in the words of a condition. */
public record LedgerHealth(State state, String message) {
    public enum State {
        Off,
        Starting,
        Recording,
        LedgerFailing
    }
}
