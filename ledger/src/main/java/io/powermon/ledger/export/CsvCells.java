package io.powermon.ledger.export;

import java.io.IOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** One line of RFC 4180, in which text stays text in a spreadsheet. */
final class CsvCells implements Cells {
    private static final String FORMULA_STARTS = "=+-@";

    private final StringBuilder line = new StringBuilder();

    /** Names hold no control characters. A semicolon is quoted too, since some spreadsheets split there. */
    @Override
    public void text(@Nullable String value) {
        String cell = value == null ? "" : looksLikeFormula(value) ? "'" + value : value;
        boolean plain = true;
        for (int i = 0; plain && i < cell.length(); i++) {
            char letter = cell.charAt(i);
            plain = letter != ',' && letter != '"' && letter != ';';
        }
        line.append(plain ? cell : '"' + cell.replace("\"", "\"\"") + '"').append(',');
    }

    private static boolean looksLikeFormula(String cell) {
        String visible = cell.stripLeading();
        return !visible.isEmpty() && FORMULA_STARTS.indexOf(visible.charAt(0)) >= 0;
    }

    @Override
    public void number(@Nullable CharSequence digits) {
        line.append(digits == null ? "" : digits).append(',');
    }

    @Override
    public void truth(boolean value) {
        line.append(value ? "true," : "false,");
    }

    /** Ends the line with cells that need no quotes, and begins the next. */
    void writeLine(String lastCells, Writer out) throws IOException {
        out.append(line.append(lastCells).append("\r\n"));
        line.setLength(0);
    }
}
