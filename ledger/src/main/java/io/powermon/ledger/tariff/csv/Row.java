package io.powermon.ledger.tariff.csv;

import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A row of a file that is not empty.
 *
 * @param joined its cells, a line each. A string for each cell would take ten times the file's size
 */
record Row(long line, String joined) {
    private static final int MOST_ROWS = 100_000;
    private static final int MOST_COLUMNS = 250;
    private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");

    static List<Row> read(byte[] file, char separator) throws IOException, BadFile {
        List<Row> rows = new ArrayList<>();
        try (var csv = CsvReader.builder()
                .fieldSeparator(separator)
                .detectBomHeader(true)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .allowExtraCharsAfterClosingQuote(true)
                .maxBufferSize(1 << 20)
                .ofCsvRecord(new ByteArrayInputStream(file))) {
            for (var record : csv) {
                String joined = record.getFields().stream()
                        .map(cell -> SPACES.matcher(cell).replaceAll(" ").strip())
                        .collect(joining("\n"));
                if (!joined.isBlank()) {
                    rows.add(new Row(record.getStartingLineNumber(), joined));
                }
                if (rows.size() > MOST_ROWS || record.getFieldCount() > MOST_COLUMNS) {
                    throw new BadFile("the file has over %d rows or %d columns; load it in parts"
                            .formatted(MOST_ROWS, MOST_COLUMNS));
                }
            }
        } catch (CsvParseException e) {
            throw new BadFile("the file is not CSV: " + e.getMessage());
        }
        return rows;
    }

    List<String> cells() {
        return List.of(joined.split("\n", -1));
    }

    /** Empty if the row is shorter. */
    Cell cell(int column) {
        String[] cells = joined.split("\n", column + 2);
        return new Cell(line, column < cells.length ? cells[column] : "");
    }

    boolean hasNumber() {
        return cells().stream().anyMatch(Decimals::isNumber);
    }
}
