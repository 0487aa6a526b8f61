package io.powermon.ledger.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;

/** Streams a report as CSV or JSON. After a failure the output is left unfinished, so that it cannot pass for whole. */
public final class ReportWriter {
    private final Report report;
    private final Columns columns;

    public ReportWriter(Report report) {
        this.report = report;
        columns = new Columns(report);
    }

    /** Neither flushes nor closes {@code out}. */
    public void write(Writer out) throws IOException {
        if (report.request().format() == ReportRequest.Format.csv) {
            writeCsv(out);
        } else {
            writeJson(out);
        }
    }

    private void writeCsv(Writer out) throws IOException {
        var cells = new CsvCells(out);
        columns.names().forEach(cells::text);
        cells.endLine();
        forEachRow(row -> {
            columns.write(row, cells);
            cells.endLine();
        });
        cells.finish();
    }

    private void writeJson(Writer out) throws IOException {
        ReportRequest request = report.request();
        var json = new JsonFactory().createGenerator(out);
        json.disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
        json.writeStartObject();
        json.writeStringField("from", report.ledger().local(report.range().starts()));
        json.writeStringField("to", report.ledger().local(report.range().ends()));
        json.writeStringField("time_zone", report.ledger().zone().getId());
        json.writeStringField("by", request.by().name());
        json.writeStringField("idle", request.idle().name());
        if (request.step() != null) {
            json.writeStringField("step", request.step().name());
        }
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

    private void forEachRow(BackgroundRowWriter.Sink sink) throws IOException {
        try (var writer = new BackgroundRowWriter(sink)) {
            report.rows(writer);
            writer.finish();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
