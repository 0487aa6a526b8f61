package io.powermon.ledger.tariff.csv;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a file has its times: all in one column, or the date there and the rest in the next. */
record TimeColumn(int index, Beside beside) {
    private static final Pattern CLOCK_RANGE = Pattern.compile("(\\d\\d?)(:\\d\\d)? ?[-–] ?(\\d\\d?)(:\\d\\d)?");
    /** With a digit, as in "Hour 1", it would head that hour's figures. */
    private static final Pattern HOUR_HEADING =
            Pattern.compile("(?i)\\D*(hour|stunde|heure|hora|uur|(\\b|_)(hr|he|ora)\\b)\\D*");

    /** What the column after the date holds. */
    enum Beside {
        NOTHING,
        CLOCK,
        HOUR_NUMBER
    }

    /** The first that has a time in this row. Only the row above can tell an hour's number from a figure. */
    static Optional<TimeColumn> find(Row row, Row above) {
        List<String> cells = row.cells();
        return IntStream.range(0, cells.size())
                .filter(index -> WrittenTime.looksLikeTime(cells.get(index)) || Dates.looksLikeDate(cells.get(index)))
                .boxed()
                .flatMap(index -> Stream.of(Beside.values()).map(beside -> new TimeColumn(index, beside)))
                .filter(column -> column.holdsTimeIn(row))
                .filter(column -> column.beside != Beside.HOUR_NUMBER
                        || HOUR_HEADING
                                .matcher(above.cell(column.index + 1).text())
                                .matches())
                .findFirst();
    }

    /** The row's time as one text, such as "2026-03-29 01:00 - 02:00" or "2026-03-29 hour 2". */
    Cell in(Row row) {
        String next = row.cell(index + 1).text();
        return new Cell(
                row.line(),
                row.cell(index).text()
                        + switch (beside) {
                            case NOTHING -> "";
                            case CLOCK -> " " + spacedRange(next);
                            case HOUR_NUMBER -> " hour " + next;
                        });
    }

    /** In a column of clocks, 01:00-02:00 and 01-02 are ranges and have no offset. */
    private static String spacedRange(String clock) {
        Matcher range = CLOCK_RANGE.matcher(clock);
        return range.matches()
                ? range.group(1) + requireNonNullElse(range.group(2), ":00") + " - " + range.group(3)
                        + requireNonNullElse(range.group(4), ":00")
                : clock;
    }

    boolean holdsTimeIn(Row row) {
        return WrittenTime.looksLikeTime(in(row).text());
    }

    IntStream columns() {
        return IntStream.rangeClosed(index, beside == Beside.NOTHING ? index : index + 1);
    }
}
