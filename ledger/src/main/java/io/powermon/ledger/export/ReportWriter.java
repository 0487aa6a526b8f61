package io.powermon.ledger.export;

import com.fasterxml.jackson.core.JsonGenerator;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.function.Consumer;

/** Streams a report as CSV, FOCUS or JSON. After a failure the output is left unfinished, so that it cannot pass for whole. */
public final class ReportWriter {
    private final Report report;
    private final Columns columns;

    public ReportWriter(Report report) throws BadRequest {
        this.report = report;
        columns = Columns.of(report);
    }

    /** Neither flushes nor closes {@code out}. */
    public void write(Writer out) throws IOException {
        try {
            if (report.request().format() != ReportRequest.Format.json) {
                writeCsv(out);
            } else {
                writeJson(out);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void writeCsv(Writer out) throws IOException {
        var lines = new CsvLines(out);
        lines.write(columns.names());
        forEachRow(row -> lines.write(columns.valuesOf(row)));
        lines.finish();
    }

    private void writeJson(Writer out) throws IOException {
        ReportRequest request = report.request();
        JsonGenerator json = JsonRows.to(out);
        json.writeStartObject();
        json.writeStringField("from", report.ledger().local(report.range().starts()));
        json.writeStringField("to", report.ledger().local(report.range().ends()));
        json.writeStringField("time_zone", report.ledger().zone().getId());
        json.writeStringField("by", request.by().toString());
        json.writeStringField("idle", request.idle().name());
        if (request.step() != null) {
            json.writeStringField("step", request.step().name());
        }
        json.writeStringField("overhead", request.overhead().name());
        json.writeStringField("delivered_until", report.ledger().local(report.deliveredUntil()));
        json.writeBooleanField("closed", report.ledger().isClosed(report.range()));
        json.writeArrayFieldStart("rows");
        List<String> names = columns.names();
        forEachRow(row -> JsonRows.write(names, columns.valuesOf(row), json));
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void forEachRow(Consumer<ReportRow> sink) {
        try (var writer = new BackgroundRowWriter(sink)) {
            report.rows(writer);
            writer.finish();
        }
    }
}
