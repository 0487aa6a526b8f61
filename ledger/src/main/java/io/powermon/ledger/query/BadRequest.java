package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Names;

/** A request that the ledger cannot answer. The message begins with the name of the parameter at fault. */
public final class BadRequest extends Exception {
    private static final int LONGEST_QUOTE = 40;

    private final String parameter;
    private final String problem;

    public BadRequest(String parameter, String problem) {
        super(shortened(parameter) + ": " + problem);
        this.parameter = shortened(parameter);
        this.problem = problem;
    }

    public String parameter() {
        return parameter;
    }

    public String problem() {
        return problem;
    }

    public static BadRequest of(String parameter, String value, String expected) {
        return new BadRequest(parameter, "\"" + shortened(value) + "\" is not " + expected);
    }

    private static String shortened(String text) {
        return Names.storable(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text);
    }
}
