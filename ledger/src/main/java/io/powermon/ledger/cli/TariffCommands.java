package io.powermon.ledger.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.ledger.billing.BilledHours;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.csv.BadFile;
import io.powermon.ledger.tariff.csv.FileOptions;
import io.powermon.ledger.tariff.csv.HourlyFile;
import io.powermon.ledger.tariff.csv.PriceUnit;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The subcommands that change and show the hourly tariffs. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class TariffCommands {
    private TariffCommands() {}

    @Command(
            name = "load",
            description = "Loads figures for hours, half hours or quarter hours from the CSV file on standard input.")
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
            HourlyFile file = HourlyFile.read(
                    ledger.in,
                    factor,
                    new FileOptions(unit, column, dates, decimal, zone),
                    ledger.zone(),
                    ledger.settings().terms().currency());
            ledger.write(sql -> ledger.tariffs(sql).load(factor, file, replace)).forEach(ledger.err::println);
            return 0;
        }
    }

    @Command(
            name = "show",
            description = "Prints the loaded hours, and those of closed months, as CSV. Prices are for a kWh.")
    static final class Show implements Callable<Integer> {
        @ParentCommand
        LedgerCommand ledger;

        @Parameters(paramLabel = "FACTOR", description = "price, co2 or pue.")
        Factor factor;

        @Override
        public Integer call() throws IOException {
            ledger.out.write(ledger.read(sql -> BilledHours.csv(sql, factor, ledger.zone()))
                    .getBytes(UTF_8));
            return 0;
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
            ledger.write(sql -> ledger.tariffs(sql).unload(factor, days)).forEach(ledger.err::println);
            return 0;
        }
    }
}
