package io.powermon.ledger.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows as JSON objects. */
final class JsonRows {

    private JsonRows() {}

    /** Flushing it does not flush {@code out}. */
    static JsonGenerator to(Writer out) throws IOException {
        return new JsonFactory()
                .createGenerator(out)
                .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
                .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN);
    }

    static void write(List<String> names, List<? extends @Nullable Object> values, JsonGenerator json) {
        try {
            json.writeStartObject();
            for (int i = 0; i < values.size(); i++) {
                json.writeObjectField(names.get(i), values.get(i));
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
