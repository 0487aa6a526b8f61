package io.powermon.operator.web.view;

import io.powermon.api.Api;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.Report;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats times as the page shows them, in the zone of accounting. */
final class TimeFormats {
    private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("d MMM uuuu HH:mm", Locale.ENGLISH);
    private static final DateTimeFormatter SECOND = DateTimeFormatter.ofPattern("d MMM HH:mm:ss, VV", Locale.ENGLISH);

    private static final DateTimeFormatter DATE_AND_SECOND =
            DateTimeFormatter.ofPattern("d MMM uuuu HH:mm:ss", Locale.ENGLISH);

    private TimeFormats() {}

    static String second(Instant time, ZoneId zone) {
        return SECOND.format(time.atZone(zone));
    }

    /** Takes a timestamp of a status. */
    static String minute(@Nullable String timestamp, ZoneId zone) {
        return format(MINUTE, timestamp, zone);
    }

    static String dateAndSecond(String timestamp, ZoneId zone) {
        return format(DATE_AND_SECOND, timestamp, zone);
    }

    private static String format(DateTimeFormatter format, @Nullable String timestamp, ZoneId zone) {
        return Api.instant(timestamp)
                .map(time -> format.format(time.atZone(zone)))
                .orElse("an unknown time");
    }

    static String range(Report report) {
        return range(report.ledger(), report.range(), report.deliveredUntil());
    }

    /** The range that the ledger answered for, when it was read, and whether more is to come. */
    static String range(LedgerView ledger, Interval range, long deliveredUntil) {
        return range(range, ledger.zone(), ledger.now())
                + (ledger.isClosed(range)
                        ? ". This time is closed, so its figures no longer change"
                        : deliveredUntil < range.ends()
                                ? ". Nodes have delivered their energy up to "
                                        + MINUTE.format(Instant.ofEpochSecond(deliveredUntil)
                                                .atZone(ledger.zone())) + ", so later work may be missing"
                                : "");
    }

    static String range(Interval range, ZoneId zone, Instant now) {
        return "%s to %s, as read on %s"
                .formatted(
                        MINUTE.format(Instant.ofEpochSecond(range.starts()).atZone(zone)),
                        MINUTE.format(Instant.ofEpochSecond(range.ends()).atZone(zone)),
                        second(now, zone));
    }
}
