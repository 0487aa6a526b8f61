package io.powermon.ledger.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** Streams a report as CSV or JSON. After a failure the output is left unfinished, so that it cannot pass for whole. */
public final class ReportWriter {

    private final Report report;
    private final ReportRequest request;
    private final ZoneId zone;
    private final Columns columns;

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
        var cells = new CsvCells(out);
        columns.names().forEach(cells::text);
        cells.text("from");
        cells.text("to");
        cells.endLine();
        // The ledger may have had to move the range, so each row states it.
        String from = local(report.from());
        String to = local(report.to());
        forEachRow(row -> {
            columns.write(row, cells);
            cells.text(from);
            cells.text(to);
            cells.endLine();
        });
        cells.finish();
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
        forEachRow(row -> {
            json.writeStartObject();
            columns.write(row, new JsonCells(json, names));
            json.writeEndObject();
        });
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void forEachRow(BackgroundRowWriter.Sink sink) throws IOException, SQLException {
        try (var writer = new BackgroundRowWriter(sink)) {
            report.rows(request.by(), request.idle(), writer);
            writer.finish();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private String local(Instant time) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(zone));
    }
}
