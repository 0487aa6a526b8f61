package io.powermon.operator.accounting;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.PowerMonitor;
import io.powermon.ledger.billing.BillingMonth;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.billing.MonthCloser;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Closes months when they are due, gives each change of the bills its Event, and says which months are not closed yet. */
final class MonthKeeper {
    private final Ledger ledger;
    private final AccountingClient client;
    private final Duration closeAfter;
    private final Periodic closing;
    private final Periodic supplying;
    private final Periodic announcing;

    private List<LedgerHealth.Gap> unclosed = List.of();

    MonthKeeper(Ledger ledger, AccountingClient client, int closeAfterDays, OperatorClock clock) {
        this.ledger = ledger;
        this.client = client;
        closeAfter = Duration.ofDays(closeAfterDays);
        closing = new Periodic(clock, Duration.ofMinutes(1));
        supplying = new Periodic(clock, Duration.ofHours(1));
        announcing = new Periodic(clock, Duration.ofSeconds(5));
    }

    /** Does what is due. The clock must have been checked. */
    void run(Fleet fleet) {
        boolean changed = announcing.isDue() && announce(fleet);
        if (changed || closing.isDue()) {
            closing.done();
            closeDue(fleet);
        }
    }

    List<LedgerHealth.Gap> unclosed() {
        return unclosed;
    }

    private void closeDue(Fleet fleet) {
        ReportSettings settings;
        try {
            settings = ledger.reportSettings();
        } catch (LedgerException wrongTariff) {
            unclosed = List.of(
                    new LedgerHealth.Gap("WrongTariff", "no month closes, because " + wrongTariff.getMessage()));
            return;
        }
        // An agent that reports still has its spool. A dead node must not keep every month open.
        Set<String> mayDeliver = fleet.nodes().stream()
                .filter(node -> node.readingState().isReporting() || node.readingState() == ReadingState.UNCONFIRMED)
                .map(NodeState::name)
                .collect(toSet());
        var author = new Changes.Author("operator", ledger.clock().earliest());
        unclosed = ledger.write(sql -> {
            var closer = new MonthCloser(sql, settings, author);
            closer.closeDue(closeAfter, mayDeliver::contains);
            if (supplying.isDue()) {
                closer.supply();
            }
            return BillingMonth.all(LedgerView.of(sql, settings.zone(), author.now())).stream()
                    .flatMap(month -> gapOf(month).stream())
                    .toList();
        });
        if (supplying.isDue()) {
            supplying.done();
        }
    }

    private static Optional<LedgerHealth.Gap> gapOf(BillingMonth month) {
        return switch (month.state()) {
            case Open, Closed -> Optional.empty();
            case Waiting ->
                Optional.of(new LedgerHealth.Gap("Waiting", month.name() + " waits, because " + month.reason()));
            case Reopened ->
                Optional.of(new LedgerHealth.Gap(
                        "Reopened",
                        "%1$s was reopened; close it with powermon-ledger close %1$s".formatted(month.name())));
        };
    }

    /** An Event needs an object, so a change waits while there is no monitor. Returns whether there was one. */
    private boolean announce(Fleet fleet) {
        announcing.done();
        Optional<PowerMonitor> about = fleet.nodes().stream()
                .flatMap(node -> Stream.ofNullable(node.monitor()))
                .min(comparing(monitor -> monitor.getMetadata().getName()));
        Optional<Changes.Change> next = about.flatMap(any -> ledger.write(sql -> {
            Optional<Changes.Change> change = Changes.nextToAnnounce(sql);
            change.ifPresent(found -> Changes.announced(sql, found));
            return change;
        }));
        next.ifPresent(change ->
                client.announce(about.orElseThrow(), change.kind().name(), change.actor() + ": " + change.message()));
        return next.isPresent();
    }
}
