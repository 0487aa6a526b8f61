package io.powermon.ledger.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** Streams a report as CSV or JSON. After a failure the output is left unfinished, so that it cannot pass for whole. */
public final class ReportWriter {
    private static final String FORMULA_STARTS = "=+-@";

    private final Report report;
    private final ReportRequest request;
    private final ZoneId zone;
    private final Columns columns;

    private interface Line {
        void write(List<@Nullable Object> values) throws IOException;
    }

    public ReportWriter(Report report, ReportRequest request, ZoneId zone) {
        this.report = report;
        this.request = request;
        this.zone = zone;
        columns = new Columns(request);
    }

    /** Neither flushes nor closes {@code out}. */
    public void write(Writer out) throws IOException, SQLException {
        if (request.format() == ReportRequest.Format.csv) {
            writeCsv(out);
        } else {
            writeJson(out);
        }
    }

    private void writeCsv(Writer out) throws IOException, SQLException {
        var csv = CSVFormat.RFC4180;
        // The ledger may have had to move the range, so each row states it.
        csv.printRecord(
                out,
                Stream.concat(columns.names().stream(), Stream.of("from", "to")).toArray());
        String range = "," + local(report.from()) + "," + local(report.to()) + csv.getRecordSeparator();
        var line = new StringBuilder();
        forEachRow(values -> {
            line.setLength(0);
            for (int i = 0; i < values.size(); i++) {
                Object value = values.get(i);
                if (value instanceof String text) {
                    csv.print(asText(text), line, i == 0);
                } else {
                    line.append(',')
                            .append(
                                    value instanceof BigDecimal number
                                            ? number.toPlainString()
                                            : Objects.toString(value, ""));
                }
            }
            out.append(line.append(range));
        });
    }

    /** A spreadsheet would run a cell that looks like a formula. */
    private static String asText(String cell) {
        String visible = cell.stripLeading();
        return !visible.isEmpty() && FORMULA_STARTS.indexOf(visible.charAt(0)) >= 0 ? "'" + cell : cell;
    }

    private void writeJson(Writer out) throws IOException, SQLException {
        var json = new JsonFactory().createGenerator(out);
        json.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
        json.writeStartObject();
        json.writeStringField("from", local(report.from()));
        json.writeStringField("to", local(report.to()));
        json.writeStringField("time_zone", zone.getId());
        json.writeStringField("by", request.by().name());
        json.writeStringField("idle", request.idle().name());
        json.writeArrayFieldStart("rows");
        List<String> names = columns.names();
        forEachRow(values -> {
            json.writeStartObject();
            for (int i = 0; i < values.size(); i++) {
                json.writeFieldName(names.get(i));
                if (values.get(i) instanceof BigDecimal number) {
                    json.writeNumber(number.toPlainString());
                } else {
                    json.writeObject(values.get(i));
                }
            }
            json.writeEndObject();
        });
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void forEachRow(Line line) throws IOException, SQLException {
        try {
            report.rows(request.by(), request.idle(), row -> {
                try {
                    line.write(columns.values(row));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private String local(Instant time) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(zone));
    }
}
