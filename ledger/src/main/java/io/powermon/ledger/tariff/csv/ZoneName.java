package io.powermon.ledger.tariff.csv;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time zone as a heading names it.
 *
 * @param region one that has this zone. Null if the name has several meanings, as IST has
 * @param isExact whether it settles summer time. CET/CEST does, but people write CET both with summer time and without
 */
record ZoneName(String text, @Nullable ZoneId region, boolean isExact) {
    private static final Map<String, String> REGIONS = Map.of(
            "CES?T|MES?Z", "Europe/Berlin",
            "EES?T", "Europe/Helsinki",
            "WET(/WEST)?", "Europe/Lisbon",
            "E[SDP]T", "America/New_York",
            "C[DP]T", "America/Chicago",
            "M[SDP]T", "America/Denver",
            "P[SDP]T", "America/Los_Angeles",
            "AE[SD]T", "Australia/Sydney",
            "JST", "Asia/Tokyo",
            "UTC|GMT", "UTC");
    private static final Pattern EXACT = Pattern.compile("UTC|GMT|JST|.+[DP]T|[CE]EST|MESZ|WET/WEST");
    /** A name is a word of its own, or the end of one as in HourUTC. */
    private static final Pattern NAME = Pattern.compile(
            "(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:UTC|GMT) ?(?<offset>[-+] ?(?:0?[1-9]|1[0-4])(?::?[0-5]\\d)?)(?!\\d)|UTC|GMT"
                    + "|WET/WEST|[CEW]ES?T|MES?Z|[ECMP][SDP]T|[BIJ]ST|AE[SD]T)(?![A-Za-z])");

    private static final Pattern ALSO_A_WORD = Pattern.compile("[Ee]st|[Ii]st|[Ww]es?t|WEST");

    /** The one that tells most. Outside the heading of the times, "west" is more likely a word. */
    static Optional<ZoneName> in(String heading, boolean isOfTimes) {
        return NAME.matcher(heading)
                .results()
                .filter(found ->
                        isOfTimes || !ALSO_A_WORD.matcher(found.group()).matches())
                .map(found -> of(found.group().toUpperCase(Locale.ROOT), found.group(1)))
                .min(comparing(ZoneName::isUtc).thenComparing(name -> !name.isExact));
    }

    private static ZoneName of(String text, @Nullable String offset) {
        if (offset != null) {
            // ZoneOffset wants two digits for the hours.
            return new ZoneName(
                    text,
                    ZoneOffset.of(offset.replaceFirst("^([-+]) ?0?(\\d)(?=$|:|\\d\\d$)", "$10$2")
                            .replace(" ", "")),
                    false);
        }
        ZoneId region = REGIONS.entrySet().stream()
                .filter(names -> text.matches(names.getKey()))
                .map(names -> ZoneId.of(names.getValue()))
                .findAny()
                .orElse(null);
        return new ZoneName(text, region, EXACT.matcher(text).matches());
    }

    boolean isUtc() {
        return text.matches("UTC|GMT");
    }

    boolean allows(ZoneId zone, Instant time) {
        return region == null
                || zone.getRules().getOffset(time).equals(region.getRules().getOffset(time))
                || (!isExact
                        && zone.getRules()
                                .getStandardOffset(time)
                                .equals(region.getRules().getStandardOffset(time)));
    }

    /** The end of a sentence that asks for a zone. */
    String example() {
        return region == null
                ? ""
                : ", such as " + region
                        + (isExact || region instanceof ZoneOffset ? "" : " if the file follows summer time");
    }
}
