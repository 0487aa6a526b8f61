package io.powermon.ledger.tariff.csv;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a file's table: the rows that have times, the column of the figures, and the headings. */
final class Layout {
    private static final List<Character> SEPARATORS = List.of(';', '\t', '|', ',');
    private static final int LAST_ROWS = 10;
    /** Days since 1900, as in a spreadsheet, or seconds or milliseconds since 1970. */
    private static final Pattern SERIAL_DATE = Pattern.compile("[45]\\d{4}([.,]\\d+)?|[12]\\d{9}(\\d{3})?");

    private static final Pattern DIGITS = Pattern.compile("\\d+\\D+\\d+\\D+\\d+");

    private final List<Row> above;
    private final List<Row> data = new ArrayList<>();
    private final TimeColumn time;
    private final int width;

    private Layout(List<Row> rows, int first, TimeColumn time) {
        this.time = time;
        width = rows.get(first).cells().size();
        int starts = first;
        // A mistyped date or number is a row to refuse, and no title or footer.
        while (starts > 0 && isMeantAsData(rows.get(starts - 1))) {
            starts--;
        }
        above = rows.subList(0, starts);
        int ends = rows.size();
        while (!time.holdsTimeIn(rows.get(ends - 1)) && !isMeantAsData(rows.get(ends - 1))) {
            ends--;
        }
        // Files that were joined repeat their headings.
        Set<String> headings = above.stream().map(Row::joined).collect(toSet());
        rows.subList(starts, ends).stream()
                .filter(row -> !headings.contains(row.joined()))
                .forEach(data::add);
    }

    /** Tries each separator until some row has a time and a number. */
    static Layout of(byte[] file) throws IOException, BadFile {
        Optional<BadFile> cause = Optional.empty();
        for (char separator : SEPARATORS) {
            List<Row> rows = Row.read(file, separator);
            for (int first = 0; first < rows.size(); first++) {
                Row row = rows.get(first);
                Optional<TimeColumn> time = TimeColumn.find(row, rows.get(Math.max(0, first - 1)));
                if (time.isPresent() && row.hasNumber()) {
                    return new Layout(rows, first, time.get());
                }
            }
            cause = cause.or(() -> whyNoTime(rows));
        }
        throw cause.orElse(new BadFile(
                "no row has a date with a time and a number, such as 2026-03-29 14:00;81,5. The file must be CSV"));
    }

    /** Goes by the last rows, since titles have dates too. */
    private static Optional<BadFile> whyNoTime(List<Row> rows) {
        for (Row row : rows.subList(Math.max(0, rows.size() - LAST_ROWS), rows.size())) {
            List<String> cells = row.cells();
            long numbers = cells.stream().filter(Decimals::isNumber).count();
            for (String text : cells) {
                var cell = new Cell(row.line(), text);
                if (numbers > 0 && Dates.looksLikeDate(text)) {
                    return Optional.of(
                            new BadFile(
                                    cell,
                                    numbers >= 23
                                            ? "has its hours as columns. The file needs a row for each hour"
                                            : "has no time beside it, such as 14:00, 14 - 15, or a number under the heading Hour"));
                }
                if (cells.size() > 1 && WrittenTime.looksLikeTime(text)) {
                    return Optional.of(new BadFile(cell, "has no number in its row, and no other time has"));
                }
                if (numbers > 1 && SERIAL_DATE.matcher(text).matches()) {
                    return Optional.of(new BadFile(
                            cell, "is a serial date or a Unix time. Format its column as a date with a time"));
                }
            }
        }
        return Optional.empty();
    }

    private boolean isMeantAsData(Row row) {
        return (row.hasNumber() && DIGITS.matcher(time.in(row).text()).find())
                || (time.holdsTimeIn(row) && row.cells().size() == width);
    }

    List<Cell> times() {
        return Cell.column(data, time::in);
    }

    List<Cell> column(int index) {
        return Cell.column(data, row -> row.cell(index));
    }

    /** All that stands above the times. */
    String timeHeading() {
        return time.columns().mapToObj(this::headingOf).collect(joining(" "));
    }

    /** What stands right above the times, without the titles. */
    String timeName() {
        return above.isEmpty()
                ? ""
                : time.columns()
                        .mapToObj(column ->
                                above.get(above.size() - 1).cell(column).text())
                        .collect(joining(" "));
    }

    /** All that stands above the table. */
    String titles() {
        return above.stream().flatMap(row -> row.cells().stream()).collect(joining(" "));
    }

    /** All that stands above a column. */
    String headingOf(int column) {
        return above.stream()
                .map(row -> row.cell(column).text())
                .collect(joining(" "))
                .strip();
    }

    /** {@code asked} is a part of a heading or a number from 1, or null if only one column has numbers. */
    int figureColumn(@Nullable String asked) throws BadFile {
        Set<Integer> numeric = new TreeSet<>();
        for (Row row : data) {
            List<String> cells = row.cells();
            IntStream.range(0, cells.size())
                    .filter(column -> !numeric.contains(column) && Decimals.isNumber(cells.get(column)))
                    .forEach(numeric::add);
        }
        time.columns().forEach(numeric::remove);
        List<Integer> picked = numeric.stream()
                .filter(column -> asked == null || isNamed(column, asked))
                .toList();
        if (picked.size() != 1) {
            throw new BadFile("line %d: %s. Pick one with --column: %s"
                    .formatted(
                            data.get(0).line(),
                            asked == null
                                    ? "several columns have numbers"
                                    : picked.size() + " columns with numbers fit " + BadFile.quote(asked),
                            numeric.stream()
                                    .map(column -> (column + 1) + " " + BadFile.quote(headingOf(column)))
                                    .collect(joining(", "))));
        }
        return picked.get(0);
    }

    private boolean isNamed(int column, String asked) {
        return asked.matches("\\d+")
                ? asked.equals(String.valueOf(column + 1))
                : headingOf(column).toLowerCase(Locale.ROOT).contains(asked.toLowerCase(Locale.ROOT));
    }

    /** A decimal comma in a file of commas splits its number, unless it is quoted. */
    void requireNoSplitNumber() throws BadFile {
        if (above.isEmpty()) {
            return;
        }
        int column = above.get(above.size() - 1).cells().size() - 1;
        for (Row row : data) {
            if (Decimals.isNumber(row.cell(column).text())
                    && row.cell(column + 1).text().matches("\\d+")) {
                throw new BadFile(
                        new Cell(
                                row.line(),
                                row.cell(column).text() + ","
                                        + row.cell(column + 1).text()),
                        "fills two columns under one heading. Put it in quotes, or save the file with semicolons");
            }
        }
    }
}
