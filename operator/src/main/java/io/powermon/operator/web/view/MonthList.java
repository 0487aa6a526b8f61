package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.ledger.billing.BillingMonth;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.query.LedgerView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ledger's months and the changes to its bills, newest first. The page and the API give the same. */
public record MonthList(List<Month> months, List<Change> changes) {
    /** {@code reason} is null unless it waits. */
    public record Month(
            String month,
            String from,
            String to,
            BillingMonth.State state,
            @Nullable String reason) {
        public String meaning() {
            return switch (state) {
                case Open -> "its bills can still change";
                case Waiting -> requireNonNullElse(reason, "it is due to be closed");
                case Closed -> "its bills no longer change";
                case Reopened -> "its bills can change until it is closed again";
            };
        }
    }

    public record Change(String time, String kind, String by, String message) {}

    public static MonthList of(LedgerView ledger, List<Changes.Change> changes) {
        return new MonthList(
                months(ledger, true),
                changes.stream()
                        .map(change -> new Change(
                                ledger.local(change.made().getEpochSecond()),
                                change.kind().name(),
                                change.actor(),
                                change.message()))
                        .toList());
    }

    /** Reasons and changes name nodes and users. */
    public static MonthList forTenant(LedgerView ledger) {
        return new MonthList(months(ledger, false), List.of());
    }

    private static List<Month> months(LedgerView ledger, boolean withReasons) {
        return BillingMonth.all(ledger).stream()
                .sorted(comparing(BillingMonth::name).reversed())
                .map(month -> new Month(
                        month.name().toString(),
                        ledger.local(month.time().starts()),
                        ledger.local(month.time().ends()),
                        month.state(),
                        withReasons && !month.reason().isEmpty() ? month.reason() : null))
                .toList();
    }

    public String json() {
        return new ObjectMapper().valueToTree(this).toString();
    }
}
