package io.powermon.ledger.tariff.csv;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The zone of a file's times that have no offset.
 *
 * @param named what the heading of the times says of it. Each time is checked against that
 */
record FileZone(ZoneId zone, Optional<ZoneName> named) {
    static FileZone of(Layout layout, @Nullable ZoneId given, ZoneId ledgerZone) throws BadFile {
        Optional<ZoneName> own = ZoneName.in(layout.timeName(), true);
        Optional<ZoneName> named = own.or(() -> ZoneName.in(layout.timeHeading(), false));
        if (given != null) {
            return new FileZone(given, named);
        }
        // A title or another column may name a zone that the times are not in.
        Optional<ZoneName> doubt = own.isPresent()
                ? own.filter(name -> !name.isExact())
                : ZoneName.in(layout.titles(), false).filter(name -> !name.isUtc());
        if (doubt.isPresent()) {
            throw new BadFile("a heading names the zone %s. Give the file's --zone%s"
                    .formatted(doubt.get().text(), doubt.get().example()));
        }
        return new FileZone(named.map(ZoneName::region).orElse(ledgerZone), named);
    }

    void check(Cell time, Instant starts) throws BadFile {
        if (named.isPresent() && !named.get().allows(zone, starts)) {
            throw new BadFile(
                    time,
                    "is in %s by its heading, and --zone %s differs from that. Give another --zone%s"
                            .formatted(named.get().text(), zone, named.get().example()));
        }
    }
}
