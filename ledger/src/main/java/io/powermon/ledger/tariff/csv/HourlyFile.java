package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.csv.FileOptions.DecimalMark;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.regex.Pattern;

/**
 * A file's figures, for a kWh. Hours are the seconds at which they start.
 *
 * @param means how many of the hours are means of their quarters or halves
 * @param incomplete hours that are left out because a part has no figure
 */
public record HourlyFile(NavigableMap<Long, BigDecimal> hours, int means, List<Long> incomplete) {
    /** Over ten years of hours, with several columns. */
    public static final int MOST_BYTES = 8 << 20;

    private static final Pattern END = Pattern.compile("End|(?i)(\\b|_)(end|bis\\b|until|fin\\b)");
    private static final Pattern START = Pattern.compile("(?i)start|begin|from|von");

    /** {@code ledgerZone} is that of times with no offset, unless the file or the options say. {@code currency} may be empty. */
    public static HourlyFile read(
            InputStream in, Factor factor, FileOptions options, ZoneId ledgerZone, String currency)
            throws IOException, BadFile {
        Layout layout = Layout.of(bytesOf(in));
        layout.requireNoSplitNumber();
        int column = layout.figureColumn(options.column());
        List<Cell> timeCells = layout.times();
        List<WrittenTime> written = WrittenTime.read(timeCells, options.dates());
        String timeName = layout.timeName();
        if (END.matcher(timeName).find()
                && !START.matcher(timeName).find()
                && !written.get(0).isNumberedFromOne()) {
            throw new BadFile("the heading " + BadFile.quote(timeName)
                    + " says that hours are named by their end. Each row's first time must be its start");
        }
        var times = new Times(
                written,
                written.stream().allMatch(time -> time.offset() != null)
                        ? new FileZone(ledgerZone, Optional.empty())
                        : FileZone.of(layout, options.zone(), ledgerZone));
        PriceUnit unit = PriceUnit.of(factor, options.unit(), layout.headingOf(column));
        PriceUnit.requireCurrency(currency, layout.headingOf(column));
        List<Cell> figures = layout.column(column);
        DecimalMark mark = options.decimal() == null ? Decimals.markOf(figures) : options.decimal();
        var means = new HourlyMeans(ledgerZone);
        for (int row = 0; row < figures.size(); row++) {
            Cell figure = figures.get(row);
            if (Decimals.isMissing(figure.text())) {
                continue;
            }
            BigDecimal value = unit.perKwh(Decimals.read(figure, mark));
            if (!factor.allows(value)) {
                throw new BadFile(figure, "is not a %s, which is %s".formatted(factor, factor.range()));
            }
            Cell time = timeCells.get(row);
            means.add(time, times.periodOf(row, time), value);
        }
        return means.toFile();
    }

    private static byte[] bytesOf(InputStream in) throws IOException, BadFile {
        byte[] bytes = in.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw new BadFile("the file is over " + (MOST_BYTES >> 20) + " MiB; load it in parts");
        }
        return bytes;
    }

    /** Lines for the user, so that a wrong unit, column or zone shows at once. */
    public List<String> describe(Factor factor, ZoneId zone) {
        LongFunction<OffsetDateTime> local = second -> OffsetDateTime.ofInstant(Instant.ofEpochSecond(second), zone);
        long ends = hours.lastKey() + Interval.HOUR_SECONDS;
        List<String> lines = new ArrayList<>();
        lines.add("loaded %d hours from %s to %s, with a %s from %s to %s%s"
                .formatted(
                        hours.size(),
                        local.apply(hours.firstKey()),
                        local.apply(ends),
                        factor,
                        Collections.min(hours.values()).stripTrailingZeros().toPlainString(),
                        Collections.max(hours.values()).stripTrailingZeros().toPlainString(),
                        switch (factor) {
                            case pue -> "";
                            case price -> " for a kWh";
                            case co2 -> " grams for a kWh";
                        }));
        if (means > 0) {
            lines.add("%d hours are the mean of their quarters or halves".formatted(means));
        }
        if (!incomplete.isEmpty()) {
            lines.add("%d hours lack a quarter or a half and are left out, the first at %s"
                    .formatted(incomplete.size(), local.apply(incomplete.get(0))));
        }
        hours.headMap(hours.lastKey()).keySet().stream()
                .map(starts -> starts + Interval.HOUR_SECONDS)
                .filter(next -> !hours.containsKey(next))
                .findFirst()
                .ifPresent(gap -> lines.add("the file has no figure for %d hours in between, the first at %s"
                        .formatted(
                                (ends - hours.firstKey()) / Interval.HOUR_SECONDS - hours.size(), local.apply(gap))));
        return lines;
    }
}
