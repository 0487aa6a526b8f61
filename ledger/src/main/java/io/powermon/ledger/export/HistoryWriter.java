package io.powermon.ledger.export;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import io.powermon.api.Api;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.WattsDistribution;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Streams a group's history as CSV or JSON. */
public final class HistoryWriter {

    private static final List<String> COLUMNS = List.of(
            "from",
            "to",
            "measured_seconds",
            "lower_bound",
            "limit_watts",
            "mean_watts",
            "median_watts",
            "p95_watts",
            "p99_watts",
            "highest_watts",
            "median_headroom_watts",
            "p95_headroom_watts",
            "p99_headroom_watts",
            "highest_headroom_watts");

    private final GroupHistory history;
    private final HistoryRequest request;
    private final HistoryRequest.Step step;

    public HistoryWriter(GroupHistory history, HistoryRequest request) {
        this.history = history;
        this.request = request;
        step = requireNonNullElse(request.step(), history.defaultStep());
    }

    /** Neither flushes nor closes {@code out}. */
    public void write(Writer out) throws IOException {
        try {
            if (request.format() == ReportRequest.Format.csv) {
                var lines = new CsvLines(out);
                lines.write(COLUMNS);
                history.steps(step).forEach(row -> lines.write(valuesOf(row)));
                lines.finish();
            } else {
                writeJson(out);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private List<Object> valuesOf(WattsDistribution row) {
        GroupWatts total = row.total();
        return List.of(
                local(total.time().starts()),
                local(total.time().ends()),
                total.measuredSeconds(),
                total.isLowerBound(),
                total.limitWatts(),
                total.meanWatts(),
                row.medianWatts(),
                row.p95Watts(),
                row.p99Watts(),
                total.highestWatts(),
                row.headroomAt(row.medianWatts()),
                row.headroomAt(row.p95Watts()),
                row.headroomAt(row.p99Watts()),
                row.headroomAt(total.highestWatts()));
    }

    private void writeJson(Writer out) throws IOException {
        JsonGenerator json = JsonRows.to(out);
        json.writeStartObject();
        json.writeStringField("budget", history.group().budget());
        json.writeStringField("group", history.group().name());
        json.writeStringField("from", local(history.range().starts()));
        json.writeStringField("to", local(history.range().ends()));
        json.writeStringField("time_zone", history.zone().getId());
        json.writeStringField("step", step.name());
        json.writeFieldName("summary");
        Optional<WattsDistribution> summary = history.summary();
        if (summary.isPresent()) {
            JsonRows.write(COLUMNS, valuesOf(summary.get()), json);
        } else {
            json.writeNull();
        }
        json.writeArrayFieldStart("notes");
        for (String note : history.notes()) {
            json.writeString(note);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("incidents");
        for (StoredIncident incident : history.incidents()) {
            write(incident, json);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("rows");
        history.steps(step).forEach(row -> JsonRows.write(COLUMNS, valuesOf(row), json));
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void write(StoredIncident stored, JsonGenerator json) throws IOException {
        Incident incident = stored.incident();
        json.writeStartObject();
        json.writeStringField("state", incident.state().name());
        json.writeStringField("from", local(stored.time().starts()));
        json.writeStringField(
                "to", incident.endTime() == null ? null : local(stored.time().ends()));
        json.writeStringField("last_seen", local(stored.time().ends()));
        json.writeNumberField("peak_watts", incident.peakWatts());
        json.writeBooleanField("lower_bound", incident.lowerBound());
        json.writeStringField(
                "peak_time",
                Api.instant(incident.peakTime())
                        .map(time -> local(time.getEpochSecond()))
                        .orElse(null));
        json.writeNumberField("limit_watts", incident.limitWatts());
        json.writeArrayFieldStart("top_pods");
        for (TopPod pod : incident.topPods()) {
            JsonRows.write(
                    List.of("namespace", "name", "workload", "node", "watts", "lower_bound"),
                    Arrays.<@Nullable Object>asList(
                            pod.namespace(), pod.name(), pod.workload(), pod.node(), pod.watts(), pod.lowerBound()),
                    json);
        }
        json.writeEndArray();
        json.writeStringField("note", incident.topPodsProblem());
        json.writeEndObject();
    }

    private String local(long second) {
        return LedgerView.local(second, history.zone());
    }
}
