package io.powermon.ledger.cli;

import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.tariff.csv.BadFile;
import io.powermon.ledger.tariff.csv.FileOptions;
import io.powermon.ledger.tariff.csv.HourlyFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The subcommands that change the hourly tariffs. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TariffCommands {
    private static final Pattern NOT_GRAMS_OR_PUE =
            Pattern.compile("(?iu)\\p{Sc}|\\b(EUR|USD|GBP|lbs?|tonnes?|t)(\\b|CO)|\\bkg[^/]*(/|per) ?kWh");

    private TariffCommands() {}

    @Command(name = "load", description = "Loads hourly figures from the CSV file on standard input.")
    static final class Load implements Callable<Integer> {
        @ParentCommand
        LedgerCommand ledger;

        @Parameters(paramLabel = "FACTOR", description = "price, co2 (grams for a kWh) or pue.")
        Factor factor;

        @Option(names = "--unit", description = "Of prices: kWh, MWh, or cents (for a kWh). Always needed for them.")
        @Nullable
        PriceUnit unit;

        @Option(names = "--column", description = "Of the figures: its number, or a part of its heading.")
        @Nullable
        String column;

        @Option(names = "--dates", description = "dmy or mdy, if the file leaves that open.")
        FileOptions.@Nullable DateOrder dates;

        @Option(names = "--decimal", description = "point or comma, if the file leaves that open.")
        FileOptions.@Nullable DecimalMark decimal;

        @Option(names = "--zone", description = "Of times with no offset. The default is accounting.timeZone.")
        @Nullable
        ZoneId zone;

        @Option(names = "--replace", description = "Change hours that have another figure, and so their bills.")
        boolean replace;

        @Override
        public Integer call() throws IOException, BadFile {
            NavigableMap<Long, BigDecimal> hours =
                    perKwh(HourlyFile.read(ledger.in, new FileOptions(column, dates, decimal, zone), ledger.zone()));
            int changed = ledger.write(sql -> {
                NavigableMap<Long, BigDecimal> others = HourlyRates.changedBy(sql, factor, hours);
                if (!others.isEmpty() && !replace) {
                    throw new LedgerException(
                            "%d hours have another %s already, the first at %s. If their bills should change, give --replace"
                                    .formatted(others.size(), factor, local(others.firstKey())));
                }
                HourlyRates.store(sql, factor, hours);
                return others.size();
            });
            describe(hours, changed);
            return 0;
        }

        private NavigableMap<Long, BigDecimal> perKwh(HourlyFile file) {
            PriceUnit given = unitOf(file);
            NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
            file.figures().forEach((starts, figure) -> {
                BigDecimal value = given.perKwh(figure.value());
                if (!factor.allows(value)) {
                    throw new LedgerException("line %d: %s is not a %s, which is %s"
                            .formatted(figure.line(), figure.value(), factor, factor.range()));
                }
                hours.put(starts, value);
            });
            return hours;
        }

        private PriceUnit unitOf(HourlyFile file) {
            if (factor != Factor.price) {
                if (unit != null) {
                    throw new LedgerException("--unit is only for prices");
                }
                if (NOT_GRAMS_OR_PUE.matcher(file.heading()).find()) {
                    throw new LedgerException(
                            "the file's heading names a unit that does not fit. co2 is in grams for a kWh, which equals kg for a MWh, and pue has none");
                }
                return PriceUnit.kWh;
            }
            if (unit == null) {
                throw new LedgerException("say what the prices are for: --unit kWh, --unit MWh or --unit cents");
            }
            PriceUnit named = PriceUnit.namedIn(file.heading()).orElse(unit);
            if (named != unit) {
                throw new LedgerException("the file's heading says --unit %s, and not %s".formatted(named, unit));
            }
            return unit;
        }

        /** So that a wrong unit, column or zone shows at once. */
        private void describe(NavigableMap<Long, BigDecimal> hours, int changed) {
            long ends = hours.lastKey() + Interval.HOUR_SECONDS;
            ledger.err.printf(
                    "loaded %d hours from %s to %s, with a %s from %s to %s%s%n",
                    hours.size(),
                    local(hours.firstKey()),
                    local(ends),
                    factor,
                    Collections.min(hours.values()).stripTrailingZeros().toPlainString(),
                    Collections.max(hours.values()).stripTrailingZeros().toPlainString(),
                    switch (factor) {
                        case pue -> "";
                        case price -> " for a kWh";
                        case co2 -> " grams for a kWh";
                    });
            hours.headMap(hours.lastKey()).keySet().stream()
                    .map(starts -> starts + Interval.HOUR_SECONDS)
                    .filter(next -> !hours.containsKey(next))
                    .findFirst()
                    .ifPresent(gap -> ledger.err.printf(
                            "the file has no figure for %d hours in between, the first at %s%n",
                            (ends - hours.firstKey()) / Interval.HOUR_SECONDS - hours.size(), local(gap)));
            if (changed > 0) {
                ledger.err.printf("%d hours had another figure before%n", changed);
            }
        }

        private OffsetDateTime local(long second) {
            return Instant.ofEpochSecond(second).atZone(ledger.zone()).toOffsetDateTime();
        }
    }

    @Command(name = "unload", description = "Removes the hourly figures of some days.")
    static final class Unload implements Callable<Integer> {
        @ParentCommand
        LedgerCommand ledger;

        @Parameters(paramLabel = "FACTOR", description = "price, co2 or pue.")
        Factor factor;

        @Option(names = "--from", required = true, description = "The first day, such as 2026-03-01.")
        LocalDate from;

        @Option(names = "--to", required = true, description = "The day after the last.")
        LocalDate to;

        @Override
        public Integer call() {
            var days = new Interval(
                    from.atStartOfDay(ledger.zone()).toEpochSecond(),
                    to.atStartOfDay(ledger.zone()).toEpochSecond());
            int removed = ledger.write(sql -> HourlyRates.remove(sql, factor, days));
            ledger.err.printf("removed %d hours%n", removed);
            return 0;
        }
    }
}
