package io.powermon.ledger.db.schema;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Names a group: one namespace, workload, node or monitor. The table {@code subjects} has a row for each.
 *
 * @param names one, or for a workload its namespace, kind and name
 */
public record GroupKey(Dimension dimension, List<String> names) {
    // No namespace can have these names.
    public static final String SYSTEM = "(system)";
    public static final String UNASSIGNED = "(unassigned)";
    public static final String IDLE = "(idle)";

    private static final int LONGEST_NAME = 253;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    public static GroupKey of(Dimension dimension, String... names) {
        return new GroupKey(dimension, Stream.of(names).map(GroupKey::storable).toList());
    }

    /** For energy that is no tenant's. */
    public static GroupKey overhead(Dimension dimension, String name) {
        return dimension == Dimension.workload ? of(dimension, name, "", name) : of(dimension, name);
    }

    /** An owner's kind and name can be any text, but PostgreSQL refuses a NUL, and an index a long key. */
    public static String storable(String text) {
        int end = text.offsetByCodePoints(0, Math.min(LONGEST_NAME, text.codePointCount(0, text.length())));
        return CONTROL.matcher(text.substring(0, end)).replaceAll("\uFFFD");
    }

    /** The key as it is stored. */
    public String label() {
        return dimension.number + "\t" + String.join("\t", names);
    }

    public static List<String> namesIn(String label) {
        int first = label.indexOf('\t') + 1;
        int second = label.indexOf('\t', first) + 1;
        int third = label.indexOf('\t', second) + 1;
        return second == 0
                ? List.of(label.substring(first))
                : List.of(
                        label.substring(first, second - 1), label.substring(second, third - 1), label.substring(third));
    }
}
