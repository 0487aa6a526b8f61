package io.powermon.ledger.db.schema;

import java.util.regex.Pattern;

/** The names of the rows that are no tenant's, and what any name may hold. */
public final class Names {
    // No namespace can have these names.
    public static final String SYSTEM = "(system)";
    public static final String UNASSIGNED = "(unassigned)";
    public static final String IDLE = "(idle)";

    private static final int LONGEST = 253;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    private Names() {}

    public static boolean isTenant(String namespace) {
        return !namespace.startsWith("(");
    }

    /** An owner's kind and name can be any text, but PostgreSQL refuses a NUL, and an index a long key. */
    public static String storable(String text) {
        int end = text.offsetByCodePoints(0, Math.min(LONGEST, text.codePointCount(0, text.length())));
        return CONTROL.matcher(text.substring(0, end)).replaceAll("\uFFFD");
    }
}
