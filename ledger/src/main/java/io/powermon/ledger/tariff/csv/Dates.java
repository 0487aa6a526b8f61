package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.tariff.csv.FileOptions.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a column of dates, such as 2026-03-29, 29.03.2026, 3/29/26 and 29 Mar 2026. */
final class Dates {
    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})([-/.])(\\d\\d?)\\2(\\d\\d?)");
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.]) ?(\\d\\d?)\\2 ?(\\d{4}|\\d\\d)");
    private static final Pattern DAY_AND_NAME = Pattern.compile("(\\d\\d?)[-. ]+(\\p{L}{3,})[-., ]+(\\d{4}|\\d\\d)");
    private static final Pattern NAME_AND_DAY = Pattern.compile("(\\p{L}{3,})\\.? (\\d\\d?),? (\\d{4})");

    /** In English, German, French, Spanish, Italian and Dutch. The image has no locale data. */
    private static final List<String> MONTHS = List.of(
            " january januar janvier enero gennaio januari",
            " february februar février febrero febbraio februari",
            " march märz mrz mars marzo maart mrt",
            " april avril abril aprile",
            " may mai mayo maggio mei",
            " june juni juin junio giugno",
            " july juli juillet julio luglio",
            " august août agosto augustus",
            " september septembre septiembre settembre",
            " october oktober octobre octubre ottobre",
            " november novembre noviembre",
            " december dezember décembre diciembre dicembre");

    private Dates() {}

    static boolean looksLikeDate(String text) {
        return Stream.of(YEAR_FIRST, YEAR_LAST, DAY_AND_NAME, NAME_AND_DAY)
                .anyMatch(pattern -> pattern.matcher(text).matches());
    }

    static LocalDate read(Cell cell, DateOrder order) throws BadFile {
        return read(cell.text(), order)
                .orElseThrow(() -> new BadFile(
                        cell,
                        "is not a date" + (YEAR_LAST.matcher(cell.text()).matches() ? " in the order " + order : "")));
    }

    /** The one that some cell needs: 29/03 has the day first, but 01/02 could have either. */
    static DateOrder orderOf(List<Cell> cells) throws BadFile {
        Cell ambiguous = null;
        for (Cell cell : cells) {
            Matcher date = YEAR_LAST.matcher(cell.text());
            if (!date.matches()) {
                continue;
            }
            if (date.group(2).equals("-") && date.group(4).length() == 2) {
                throw new BadFile(
                        cell,
                        "is ambiguous: its year may come first or last. Write it with four digits, or give --dates dmy or --dates mdy");
            }
            Optional<LocalDate> dayFirst = read(cell.text(), DateOrder.dmy);
            // Nobody writes the month first with dots.
            Optional<LocalDate> monthFirst =
                    date.group(2).equals(".") ? Optional.empty() : read(cell.text(), DateOrder.mdy);
            if (dayFirst.isPresent() != monthFirst.isPresent()) {
                return dayFirst.isPresent() ? DateOrder.dmy : DateOrder.mdy;
            }
            if (ambiguous == null && !dayFirst.equals(monthFirst)) {
                ambiguous = cell;
            }
        }
        if (ambiguous != null) {
            throw new BadFile(
                    ambiguous, "is ambiguous: its day may come first or second. Give --dates dmy or --dates mdy");
        }
        return DateOrder.dmy;
    }

    private static Optional<LocalDate> read(String text, DateOrder order) {
        Matcher date = YEAR_FIRST.matcher(text);
        if (date.matches()) {
            return date(date.group(1), date.group(3), date.group(4));
        }
        if (date.usePattern(YEAR_LAST).matches()) {
            return order == DateOrder.dmy
                    ? date(date.group(4), date.group(3), date.group(1))
                    : date(date.group(4), date.group(1), date.group(3));
        }
        if (date.usePattern(DAY_AND_NAME).matches()) {
            return date(date.group(3), date.group(2), date.group(1));
        }
        return date.usePattern(NAME_AND_DAY).matches()
                ? date(date.group(3), date.group(1), date.group(2))
                : Optional.empty();
    }

    private static Optional<LocalDate> date(String year, String month, String day) {
        try {
            return Optional.of(LocalDate.of(
                    Integer.parseInt(year) + (year.length() == 2 ? 2000 : 0),
                    Character.isDigit(month.charAt(0)) ? Integer.parseInt(month) : monthNamed(month),
                    Integer.parseInt(day)));
        } catch (DateTimeException noSuchDay) {
            return Optional.empty();
        }
    }

    /** Takes a name or its start. 0 unless that fits exactly one month. */
    private static int monthNamed(String name) {
        List<String> fitting = MONTHS.stream()
                .filter(names -> names.contains(" " + name.toLowerCase(Locale.ROOT)))
                .toList();
        return fitting.size() == 1 ? MONTHS.indexOf(fitting.get(0)) + 1 : 0;
    }
}
