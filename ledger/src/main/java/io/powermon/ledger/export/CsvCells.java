package io.powermon.ledger.export;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows as lines of RFC 4180 CSV, in which a spreadsheet takes no name for a formula. */
final class CsvCells implements Cells {
    private static final String FORMULA_STARTS = "=+-@";

    /** Some spreadsheets split at a semicolon. */
    private static final QuoteStrategy ALSO_SEMICOLONS = new QuoteStrategy() {
        @Override
        public boolean quoteValue(int line, int field, String value) {
            return value.indexOf(';') >= 0;
        }
    };

    private final CsvWriter csv;
    private final List<String> line = new ArrayList<>();

    CsvCells(Writer out) {
        csv = CsvWriter.builder()
                .quoteStrategy(ALSO_SEMICOLONS)
                .commentCharacter('\0') // which no name holds. A line that began with the default, #, would be quoted
                .build(new FilterWriter(out) {
                    @Override
                    public void flush() {
                        // FastCSV empties its buffer only by flushing, and that is for the owner of the writer to do.
                    }
                });
    }

    @Override
    public void text(@Nullable String value) {
        line.add(value == null ? "" : looksLikeFormula(value) ? "'" + value : value);
    }

    private static boolean looksLikeFormula(String cell) {
        String visible = cell.stripLeading();
        return !visible.isEmpty() && FORMULA_STARTS.indexOf(visible.charAt(0)) >= 0;
    }

    @Override
    public void number(@Nullable String digits) {
        line.add(digits == null ? "" : digits);
    }

    @Override
    public void bool(boolean value) {
        line.add(String.valueOf(value));
    }

    void endLine() throws IOException {
        try {
            csv.writeRecord(line);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        line.clear();
    }

    /** Passes on the lines that are still buffered. */
    void finish() throws IOException {
        csv.flush();
    }
}
