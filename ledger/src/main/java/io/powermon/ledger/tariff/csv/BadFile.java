package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.db.schema.Names;

/** A file that cannot be read without a guess. The message names the line, the cause and the remedy. */
public final class BadFile extends Exception {
    private static final int LONGEST_QUOTE = 60;

    BadFile(String problem) {
        super(problem);
    }

    BadFile(Cell cell, String problem) {
        super("line " + cell.line() + ": " + quote(cell.text()) + " " + problem);
    }

    static String quote(String text) {
        return '"'
                + Names.storable(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
                + '"';
    }
}
