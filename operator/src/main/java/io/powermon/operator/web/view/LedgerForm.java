package io.powermon.operator.web.view;

import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.function.BiFunction;

/**
 * A page's range picker, and the address of the section that it controls.
 *
 * @param subject the page's parameters apart from the range
 */
public record LedgerForm(
        String page, String sectionHref, Query subject, PickedRange range, List<Preset> presets, boolean accounting) {
    public record Preset(String label, String href, boolean current) {}

    public static LedgerForm of(
            String page, String section, Query subject, PickedRange range, LocalDate today, boolean accounting) {
        YearMonth last = YearMonth.from(today).minusMonths(1);
        BiFunction<String, PickedRange, Preset> preset = (label, other) ->
                new Preset(label, other.addTo(subject.with("page", "")).href(page), other.equals(range));
        return new LedgerForm(
                page,
                range.addTo(subject).href(section),
                subject,
                range,
                List.of(
                        preset.apply("Today", PickedRange.of(today, today)),
                        preset.apply("7 days", PickedRange.weekUntil(today)),
                        preset.apply("This month", PickedRange.monthUntil(today)),
                        preset.apply("Last month", PickedRange.of(last.atDay(1), last.atEndOfMonth()))),
                accounting);
    }

    /** The section then shows the time around that one, and the picker leads back to whole days. */
    public LedgerForm zoomedTo(String around) {
        return around.isEmpty()
                ? this
                : new LedgerForm(
                        page,
                        range.addTo(subject).with("around", around).href("sections/" + page),
                        subject,
                        range,
                        presets.stream()
                                .map(preset -> new Preset(preset.label, preset.href, false))
                                .toList(),
                        accounting);
    }
}
