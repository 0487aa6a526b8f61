package io.powermon.operator.controller.monitor.model;

import java.util.List;

/**
 * Whether energy is reaching the ledger, as the reason and message of the condition {@code Accounting}.
 *
 * @param gaps for the condition {@code LedgerComplete}
 * @param unclosed for the condition {@code MonthsClosed}
 */
public record LedgerHealth(Reason state, String message, List<Gap> gaps, List<Gap> unclosed) {
    /** Something that the ledger lacks, or why a month is not closed. */
    public record Gap(String reason, String message) {}

    public LedgerHealth(Reason state, String message) {
        this(state, message, List.of(), List.of());
    }

    public enum Reason {
        Off,
        Starting,
        Recording,
        LedgerFailing
    }
}
