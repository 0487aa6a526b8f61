package io.powermon.ledger.billing;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.maintenance.Retention;
import io.powermon.ledger.query.ClosedMonth;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.Schedule;
import io.powermon.ledger.tariff.Tariff;
import java.time.Duration;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Closes and reopens months, within the caller's transaction. A refusal is a {@link LedgerException}. */
public final class MonthCloser {
    private static final int NODES_NAMED = 3;

    private final Handle sql;
    private final ReportSettings settings;
    private final Changes.Author author;

    public MonthCloser(Handle sql, ReportSettings settings, Changes.Author author) {
        this.sql = sql;
        this.settings = settings;
        this.author = author;
    }

    /**
     * Closes each month that ended long enough ago, or notes why it waits.
     *
     * @param mayDeliver whether a node that is behind can be expected to send the rest
     */
    public void closeDue(Duration after, Predicate<String> mayDeliver) {
        for (BillingMonth month : BillingMonth.all(view())) {
            if ((month.state() == BillingMonth.State.Open || month.state() == BillingMonth.State.Waiting)
                    && month.time().ends() + after.toSeconds() <= author.now().getEpochSecond()) {
                whyClockMayHaveLeapt(month)
                        .or(() -> whyIncomplete(month, mayDeliver))
                        .ifPresentOrElse(
                                reason -> month.store(sql, BillingMonth.State.Waiting, reason),
                                () -> freeze(month, ""));
            }
        }
    }

    /** Returns what it did. {@code force} closes a month that lacks prices or energy. */
    public String close(YearMonth name, boolean force) {
        BillingMonth month = find(name);
        if (month.state() == BillingMonth.State.Closed) {
            return name + " is closed already";
        }
        if (month.time().ends() > author.now().getEpochSecond()) {
            throw new LedgerException(name + " has not ended");
        }
        Optional<String> incomplete = whyIncomplete(month, node -> true);
        if (incomplete.isPresent() && !force) {
            throw new LedgerException(
                    "%s is not complete: %s. To close it anyway, give --force".formatted(name, incomplete.get()));
        }
        return freeze(month, incomplete.map(", although "::concat).orElse(""));
    }

    /** Returns what it did. */
    public String reopen(YearMonth name) {
        BillingMonth month = find(name);
        if (month.state() != BillingMonth.State.Closed) {
            throw new LedgerException(name + " is not closed");
        }
        month.store(sql, BillingMonth.State.Reopened, "");
        String message =
                "reopened " + name + "; its bills follow the present tariffs and settings until it is closed again";
        Changes.add(sql, author, Changes.Kind.MonthReopened, message);
        return message;
    }

    /** Gives closed months the figures that they lacked, and that there are now. Those then stay too. Returns what it did. */
    public List<String> supply() {
        List<String> messages = new ArrayList<>();
        for (ClosedMonth month : ClosedMonth.all(sql)) {
            Map<Factor, Schedule> before = month.rates(sql);
            Map<Factor, Schedule> after = ratesOf(month.time(), before);
            if (!before.isEmpty() && !before.containsKey(Factor.pue)) {
                after.remove(Factor.pue); // it would change the cost
            }
            List<String> supplied = new ArrayList<>();
            after.forEach((factor, schedule) -> {
                if (!schedule.equals(before.get(factor))) {
                    supplied.add(factor.name());
                }
            });
            Terms terms = month.terms();
            if (terms.currency().isEmpty() && !settings.terms().currency().isEmpty()) {
                terms = terms.withCurrency(settings.terms().currency());
                supplied.add("currency");
            }
            if (!supplied.isEmpty()) {
                new ClosedMonth(month.name(), month.time(), terms).store(sql, after);
                String message = "the closed month %s got what it lacked of: %s. It keeps that unless you reopen it"
                        .formatted(month.name(), String.join(", ", supplied));
                Changes.add(sql, author, Changes.Kind.FigureSupplied, message);
                messages.add(message);
            }
        }
        return messages;
    }

    private LedgerView view() {
        return LedgerView.of(sql, settings.zone(), author.now());
    }

    private BillingMonth find(YearMonth name) {
        return BillingMonth.all(view()).stream()
                .filter(month -> month.name().equals(name))
                .findAny()
                .orElseThrow(() -> new LedgerException("the ledger has no energy of " + name));
    }

    private String freeze(BillingMonth month, String caveat) {
        // So that no later day reaches into the month after a change of time zone.
        Bucket.stored(sql, Grain.DAY, view().days().at(month.time().ends() - 1), false);
        new ClosedMonth(month.name(), month.time(), settings.terms()).store(sql, ratesOf(month.time(), Map.of()));
        String message = "closed " + month.name() + caveat;
        Changes.add(sql, author, Changes.Kind.MonthClosed, message);
        return message;
    }

    /** The present figures, where {@code kept} has none. */
    private Map<Factor, Schedule> ratesOf(Interval time, Map<Factor, Schedule> kept) {
        Map<Factor, Schedule> rates = new EnumMap<>(Factor.class);
        for (Factor factor : Factor.values()) {
            Tariff present = settings.tariff(sql, factor, time);
            Optional<Schedule> own = Optional.ofNullable(kept.get(factor));
            Schedule schedule = Schedule.of(
                    List.of(time),
                    second -> own.flatMap(old -> old.at(second)).or(() -> present.at(second, settings.zone())));
            // A PUE that is missing is not one that was never set.
            if (schedule.hasFigure()
                    || own.isPresent()
                    || (factor == Factor.pue && kept.isEmpty() && present.isSet())) {
                rates.put(factor, schedule);
            }
        }
        return rates;
    }

    /** On a small cluster all clocks can be one. After a leap, the month that is really running would be closed. */
    private Optional<String> whyClockMayHaveLeapt(BillingMonth month) {
        long ends = month.time().ends();
        boolean sawItEnd =
                Bucket.all(sql, Grain.DAY).stream().anyMatch(day -> day.time().ends() == ends);
        return sawItEnd || Retention.confirmed(sql, author.now()).getEpochSecond() >= ends
                ? Optional.empty()
                : Optional.of(
                        "its last day has no energy, so the clock may have leapt; it closes when eight later days have energy");
    }

    private Optional<String> whyIncomplete(BillingMonth month, Predicate<String> mayDeliver) {
        // A month from before all prices has no bill to wait for.
        boolean isBilled = settings.tariff(sql, Factor.price, month.time())
                .beginsBefore(month.time().ends());
        return Stream.of(Factor.price, Factor.pue)
                .filter(any -> isBilled)
                .flatMap(factor -> whyUnpriced(month.time(), factor).stream())
                .findFirst()
                .or(() -> whyUndelivered(month.time(), mayDeliver));
    }

    private Optional<String> whyUnpriced(Interval time, Factor factor) {
        Tariff tariff = settings.tariff(sql, factor, time);
        return Bucket.all(sql, Grain.HOUR).stream()
                .map(hour -> hour.time().starts())
                .filter(second -> time.contains(second)
                        && tariff.isSet()
                        && tariff.at(second, settings.zone()).isEmpty())
                .findFirst()
                .map(second -> "some hours have no %s, the first at %s; load it"
                        .formatted(factor, LedgerView.local(second, settings.zone())));
    }

    private Optional<String> whyUndelivered(Interval time, Predicate<String> mayDeliver) {
        List<String> behind = sql.select("""
                SELECT node FROM memberships WHERE ends IS NULL
                  AND node IN (SELECT node FROM memberships WHERE starts < ?)
                  AND node NOT IN (SELECT node FROM receipts WHERE recorded_until >= ?) ORDER BY node""", time.ends(), time.ends())
                .mapTo(String.class)
                .filter(mayDeliver)
                .list();
        return behind.isEmpty()
                ? Optional.empty()
                : Optional.of("%d of its nodes have not delivered all their energy: %s%s"
                        .formatted(
                                behind.size(),
                                behind.stream().limit(NODES_NAMED).collect(joining(", ")),
                                behind.size() > NODES_NAMED ? " and more" : ""));
    }
}
