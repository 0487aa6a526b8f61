package io.powermon.meter.redfish;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.energy.Component;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the server's total among the entries of {@code PowerControl}, by what each says that it covers. */
final class PowerControl {
    private static final Pattern PART_WORD = Pattern.compile(
            "[cgd]pu|processor|socket|accelerator|fpga|hgx|pcie|memory|dimm|dram|storage|drive|disk|fan|subsystem|(psu|supply)\\d");
    private static final Pattern SERVER_WORD = Pattern.compile("system|server|node|blade|sled");
    private static final Pattern PLAIN_WORD =
            Pattern.compile(SERVER_WORD + "|chassis|platform|total|power|pwr|control|consumption|consumed|input|\\d");
    private static final Pattern SYSTEM_OR_CHASSIS = Pattern.compile("/redfish/v1/(Systems|Chassis)/[^/]+/?");

    /** A longer mean would hide an overload, and go on after it. */
    private static final int LONGEST_AVERAGE_MINUTES = 5;

    /** From the least likely to be the total to the most. */
    private enum Covers {
        PART,
        /** It may be a part's, and so counts only if its path was given. */
        IN_DOUBT,
        /** Its name has a word that is not known, but its context or its links are the whole's. */
        ODD_WHOLE,
        /** The chassis that it is listed in. */
        CHASSIS,
        SERVER
    }

    private record Entry(Covers covers, String name, boolean disabled, JsonNode consumed) {
        @Nullable
        Double watts() {
            return Resource.number(consumed);
        }
    }

    private final List<Entry> entries;
    private final Covers best;

    PowerControl(Resource power) {
        this(power, entry -> entry.path("PowerConsumedWatts"));
    }

    private PowerControl(Resource power, UnaryOperator<JsonNode> consumed) {
        entries = Resource.entries(power.json().path("PowerControl")).stream()
                .map(entry -> entry(entry, consumed.apply(entry)))
                // Without the property, any other entry than the server's only sets a limit.
                .filter(entry -> entry.covers == Covers.SERVER || !entry.consumed.isMissingNode())
                .toList();
        best = entries.stream()
                .map(Entry::covers)
                .max(Comparator.naturalOrder())
                .orElse(Covers.PART);
    }

    /** An entry with no present reading has its recent average. */
    static PowerControl withAverages(Resource power) {
        return new PowerControl(power, entry -> {
            JsonNode present = entry.path("PowerConsumedWatts");
            JsonNode average = entry.at("/PowerMetrics/AverageConsumedWatts");
            JsonNode interval = entry.at("/PowerMetrics/IntervalInMin");
            Double minutes =
                    (interval.isMissingNode() || interval.isNull()) ? Double.valueOf(0) : Resource.number(interval);
            boolean recent = Resource.number(average) != null
                    && minutes != null
                    && minutes >= 0
                    && minutes <= LONGEST_AVERAGE_MINUTES;
            return Resource.number(present) == null && recent ? average : present;
        });
    }

    static boolean namesPart(String name) {
        return partIn(name).isPresent();
    }

    static Optional<String> partIn(String name) {
        return PART_WORD
                .matcher(letters(name))
                .results()
                .map(MatchResult::group)
                .findFirst();
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[\\W_]", "");
    }

    private static Entry entry(JsonNode entry, JsonNode consumed) {
        String name = letters(entry.path("Name").asText(""));
        // The state of an entry with a limit may be the limit's: Gigabyte's only total is Disabled.
        boolean disabled = entry.at("/Status/State").asText("").equals("Disabled") && !entry.has("PowerLimit");
        return new Entry(covers(entry, name), name, disabled, consumed);
    }

    private static Covers covers(JsonNode entry, String name) {
        String context = entry.path("PhysicalContext").asText("");
        boolean plain = PLAIN_WORD.matcher(name).replaceAll("").isEmpty();
        boolean server = plain && SERVER_WORD.matcher(name).find();
        // Dell gives its total the context SystemBoard.
        if (namesPart(name)
                || !(context.matches("|Chassis|Intake|PowerSupply") || (server && context.equals("SystemBoard")))) {
            return Covers.PART;
        }
        if (server) {
            return Covers.SERVER; // whatever its links: Supermicro's are to the processors
        }
        List<String> related = Resource.entries(entry.path("RelatedItem")).stream()
                .map(item -> item.path("@odata.id").asText(""))
                .toList();
        boolean linksToWhole = related.stream().anyMatch(SYSTEM_OR_CHASSIS.asMatchPredicate());
        if (namesPart(entry.path("MemberId").asText(""))
                || (!linksToWhole && related.stream().anyMatch(PowerControl::namesPart))) {
            return Covers.IN_DOUBT;
        }
        if (plain) {
            return Covers.CHASSIS;
        }
        return linksToWhole || context.matches("Chassis|Intake") ? Covers.ODD_WHOLE : Covers.IN_DOUBT;
    }

    boolean namesServer() {
        return best == Covers.SERVER;
    }

    @Nullable
    Double watts() {
        boolean disabled = entries.stream().anyMatch(entry -> entry.covers == best && entry.disabled);
        return disabled || best == Covers.IN_DOUBT ? null : likeliestWatts();
    }

    /** Null if the likeliest entry has no reading, or has an equal that is not the same server's. */
    @Nullable
    Double likeliestWatts() {
        List<@Nullable Double> readings = entries.stream()
                .filter(entry -> entry.covers == best && best != Covers.PART)
                .<@Nullable Double>map(Entry::watts)
                .toList();
        // Supplies that share the load agree too, so agreement counts only among entries that name the server.
        boolean single = namesServer() ? readings.stream().distinct().count() == 1 : readings.size() == 1;
        Double watts = single ? readings.get(0) : null;
        return watts == null || isExceeded(watts) ? null : watts;
    }

    /** A whole is never less than its parts. Only the chassis around a server may draw more, and a placeholder is no reading. */
    private boolean isExceeded(double watts) {
        return entries.stream()
                .filter(entry -> !(namesServer() && entry.name.matches(".*(chassis|enclosure).*")))
                .map(Entry::watts)
                .anyMatch(other -> other != null && other > watts && other <= Component.Node.maxWatts());
    }
}
