package io.powermon.ledger.export;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes rows as lines of RFC 4180 CSV, in which a spreadsheet takes no name for a formula. */
final class CsvLines {
    private static final String FORMULA_STARTS = "=+-@";

    /** Some spreadsheets split at a semicolon. */
    private static final QuoteStrategy ALSO_SEMICOLONS = new QuoteStrategy() {
        @Override
        public boolean quoteValue(int line, int field, String value) {
            return value.indexOf(';') >= 0;
        }
    };

    private final CsvWriter csv;

    CsvLines(Writer out) {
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

    void write(List<? extends @Nullable Object> values) {
        String[] line = new String[values.size()];
        Arrays.setAll(line, i -> cellOf(values.get(i)));
        csv.writeRecord(line);
    }

    private static String cellOf(@Nullable Object value) {
        if (value instanceof String text && looksLikeFormula(text)) {
            return "'" + text;
        }
        return value instanceof BigDecimal number ? number.toPlainString() : Objects.toString(value, "");
    }

    private static boolean looksLikeFormula(String cell) {
        String visible = cell.stripLeading();
        return !visible.isEmpty() && FORMULA_STARTS.indexOf(visible.charAt(0)) >= 0;
    }

    /** Passes on the lines that are still buffered. */
    void finish() throws IOException {
        csv.flush();
    }
}
