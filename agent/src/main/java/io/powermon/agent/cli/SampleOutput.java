package io.powermon.agent.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.reading.Flag;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** One sample, as {@code read} prints it. */
final class SampleOutput {
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Snapshot snapshot;
    private final @Nullable MeasuredPower power;

    SampleOutput(Snapshot snapshot) {
        this.snapshot = snapshot;
        MeasuredPower reported = snapshot.reported();
        // Each line speaks of its own sample, so a reading held over from the last one is not repeated.
        power = reported == null || reported.held() ? null : reported;
    }

    boolean hasWatts() {
        return power != null;
    }

    String json() {
        var text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            writeNumber(json, "watts", power == null ? null : power.watts());
            writeNumber(json, "joules", snapshot.totals().reported().joules());
            json.writeStringField(
                    "scope", power == null ? null : power.component().name());
            json.writeStringField("source", power == null ? null : power.source());
            json.writeArrayFieldStart("sources");
            for (SourceReport source : snapshot.sources()) {
                json.writeStartObject();
                json.writeStringField("name", source.name());
                json.writeStringField("state", source.state().name());
                json.writeStringField("reason", source.explanation());
                writeNumber(json, "watts", source.watts());
                json.writeArrayFieldStart("flags");
                for (Flag flag : source.flags()) {
                    json.writeString(flag.name());
                }
                json.writeEndArray();
                json.writeNumberField("rejected", source.rejected());
                json.writeEndObject();
            }
            json.writeEndArray();
            writeGpus(json, snapshot.gpus());
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void writeGpus(JsonGenerator json, GpuSnapshot gpus) throws IOException {
        writeNumber(json, "gpuWatts", gpus.watts());
        json.writeBooleanField("gpuWattsPartial", gpus.isPartial());
        json.writeArrayFieldStart("gpus");
        for (GpuReport gpu : gpus.gpus()) {
            json.writeStartObject();
            json.writeStringField("id", gpu.id());
            json.writeStringField("state", gpu.state().name());
            json.writeStringField("reason", gpu.reason());
            writeNumber(json, "watts", gpu.watts());
            writeNumber(json, "limitWatts", gpu.limitWatts());
            writeNumber(json, "throttledSeconds", gpu.throttledSeconds());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void writeNumber(JsonGenerator json, String name, @Nullable Double value) throws IOException {
        json.writeFieldName(name);
        if (value == null) {
            json.writeNull();
        } else {
            json.writeNumber(BigDecimal.valueOf(value)
                    .setScale(3, RoundingMode.HALF_UP)
                    .stripTrailingZeros()
                    .toPlainString());
        }
    }

    String table() {
        var table = new Table("SOURCE", "STATE", "WATTS", "REASON");
        for (SourceReport source : snapshot.sources()) {
            table.add(source.name(), source.state().name(), Table.watts(source.watts()), source.explanation());
        }
        String headline = power == null
                ? "No reading in this sample."
                : "%s W from %s, scope %s. %.0f J since the start."
                        .formatted(
                                Table.watts(power.watts()),
                                power.source(),
                                power.component(),
                                snapshot.totals().reported().joules());
        return headline + "\n" + table + gpuTable(snapshot.gpus());
    }

    private static String gpuTable(GpuSnapshot gpus) {
        if (gpus.gpus().isEmpty()) {
            return "";
        }
        var table = new Table("GPU", "STATE", "WATTS", "LIMIT", "THROTTLED", "REASON");
        for (GpuReport gpu : gpus.gpus()) {
            table.add(
                    gpu.id(),
                    gpu.state().name(),
                    Table.watts(gpu.watts()),
                    Table.watts(gpu.limitWatts()),
                    gpu.throttledSeconds() == null ? "-" : "%.0f s".formatted(gpu.throttledSeconds()),
                    gpu.reason());
        }
        String headline = gpus.watts() == null
                ? "No GPU has a reading."
                : "%s W from %d of %d GPUs.".formatted(Table.watts(gpus.watts()), gpus.measured(), gpus.expected());
        return "\n" + headline + "\n" + table;
    }
}
