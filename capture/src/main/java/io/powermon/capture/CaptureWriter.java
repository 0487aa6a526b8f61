package io.powermon.capture;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import io.powermon.capture.Capture.Exchange;
import io.powermon.capture.Capture.Round;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.TreeMap;

/**
 * Writes a capture as JSON, with a line for each exchange, so that its user can read it before sharing it. It uses no
 * mapper, which would take more memory than {@code read} does.
 */
public final class CaptureWriter {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build()
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);

    private CaptureWriter() {}

    /** Writes nothing of one that is too large to be read again. */
    public static void write(Capture capture, PrintWriter out) throws IOException, CaptureException {
        var counter = new CountingWriter();
        writeJson(capture, counter);
        if (counter.count > Capture.MAX_BYTES) {
            throw new CaptureException(
                    "the capture would be over its limit of %d MiB; take fewer samples, or give a path"
                            .formatted(Capture.MAX_BYTES >> 20));
        }
        writeJson(capture, out);
        if (out.checkError()) {
            throw new CaptureException("cannot write the capture; the disk may be full");
        }
    }

    private static void writeJson(Capture capture, Writer out) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out).setPrettyPrinter(new LineForEachEntry())) {
            json.writeStartObject();
            json.writeNumberField("format", capture.format());
            json.writeStringField("program", capture.program());
            json.writeStringField("version", capture.version());
            json.writeObjectFieldStart("options");
            for (var option : new TreeMap<>(capture.options()).entrySet()) {
                json.writeStringField(option.getKey(), option.getValue());
            }
            json.writeEndObject();
            json.writeArrayFieldStart("printed");
            for (String line : capture.printed()) {
                json.writeString(line);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("rounds");
            for (Round round : capture.rounds()) {
                write(round, json);
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private static void write(Round round, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeNumberField("nanos", round.nanos());
        json.writeArrayFieldStart("exchanges");
        for (Exchange exchange : round.exchanges()) {
            json.writeStartObject();
            json.writeNumberField("nanos", exchange.nanos());
            json.writeStringField("question", exchange.question());
            json.writeStringField("answer", exchange.answer());
            if (exchange.fault() != null) {
                json.writeStringField("fault", exchange.fault());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static final class CountingWriter extends Writer {
        long count;

        @Override
        public void write(char[] characters, int offset, int length) {
            count += length;
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    private static final class LineForEachEntry extends MinimalPrettyPrinter {
        @Override
        public void beforeArrayValues(JsonGenerator json) throws IOException {
            json.writeRaw('\n');
        }

        @Override
        public void writeArrayValueSeparator(JsonGenerator json) throws IOException {
            json.writeRaw(",\n");
        }
    }
}
