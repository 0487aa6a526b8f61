package io.powermon.ledger.tariff.csv;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row's time as the file has it: a date with a clock, a range such as "29.03.2026 01:00 - 01:15", or an hour's number.
 *
 * @param rangeMinutes from the start of its range to the end, on a clock of 12 hours. Null if it is no range
 */
record WrittenTime(
        LocalDateTime local,
        @Nullable ZoneOffset offset,
        @Nullable Integer rangeMinutes,
        boolean isNumberedFromOne) {
    private static final Pattern TIME = Pattern.compile("""
            ^(?<date>.{6,30}?)(?:\\ hour\\ (?<number>\\d\\d?)|
            (?:T|,?\\ )(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,]0+)?)?
            (?:\\ ?(?<half>[AP])M)?
            (?:\\ ?(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?))?
            (?:\\ \\(CES?T\\))?(?:\\ [-–]\\ .*?(?<endHour>\\d\\d?):(?<endMinute>\\d\\d).*)?)$""", Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

    static boolean looksLikeTime(String text) {
        Matcher time = TIME.matcher(text);
        return time.matches() && Dates.looksLikeDate(time.group("date"));
    }

    static List<WrittenTime> read(List<Cell> cells, FileOptions.@Nullable DateOrder given) throws BadFile {
        Set<Integer> numbers = new HashSet<>();
        for (Cell cell : cells) {
            Optional.ofNullable(match(cell).group("number"))
                    .map(Integer::valueOf)
                    .ifPresent(numbers::add);
        }
        if (!numbers.isEmpty() && numbers.contains(0) == numbers.contains(24)) {
            throw new BadFile(
                    cells.get(0),
                    "is ambiguous: hours may be numbered from 0 or from 1. The file needs hour 0 or hour 24, and not both");
        }
        List<Cell> dates = Cell.column(
                cells, cell -> new Cell(cell.line(), TIME.matcher(cell.text()).replaceFirst("${date}")));
        FileOptions.DateOrder order = given == null ? Dates.orderOf(dates) : given;
        List<WrittenTime> times = new ArrayList<>();
        for (int i = 0; i < cells.size(); i++) {
            times.add(read(cells.get(i), Dates.read(dates.get(i), order), numbers.contains(0) ? 0 : 1));
        }
        return times;
    }

    private static Matcher match(Cell cell) throws BadFile {
        Matcher time = TIME.matcher(cell.text());
        if (!time.matches()) {
            throw new BadFile(cell, "is not a date with a time, such as 2026-03-29 14:00");
        }
        return time;
    }

    private static WrittenTime read(Cell cell, LocalDate date, int firstNumber) throws BadFile {
        Matcher time = match(cell);
        if (time.group("number") != null) {
            int hour = number(time, "number") - firstNumber;
            if (hour > 23) {
                throw new BadFile(
                        cell,
                        "is past a day's 24 hours. Markets number those in different ways, so give each row its time");
            }
            return new WrittenTime(date.atTime(hour, 0), null, null, firstNumber == 1);
        }
        int hour = number(time, "hour");
        if (hour == 24) {
            throw new BadFile(cell, "is the end of an hour. Each row needs the time at which its hour starts");
        }
        if (time.group("half") != null && hour <= 12) {
            hour = hour % 12 + (time.group("half").equalsIgnoreCase("P") ? 12 : 0);
        }
        try {
            return new WrittenTime(
                    date.atTime(hour, number(time, "minute"), number(time, "second")),
                    Optional.ofNullable(time.group("offset"))
                            .map(offset ->
                                    Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset))
                            .orElse(null),
                    time.group("endHour") == null ? null : rangeMinutes(time),
                    false);
        } catch (DateTimeException e) {
            throw new BadFile(cell, "is not a time");
        }
    }

    private static int rangeMinutes(Matcher range) {
        int minutes = (number(range, "endHour") - number(range, "hour")) * 60
                + number(range, "endMinute")
                - number(range, "minute");
        // A range may name its last minute, as 14:00 - 14:59 does.
        return Math.floorMod(Math.floorMod(minutes, 15) == 14 ? minutes + 1 : minutes, 12 * 60);
    }

    private static int number(Matcher time, String group) {
        return Integer.parseInt(requireNonNullElse(time.group(group), "0"));
    }
}
