package io.powermon.ledger.export;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one row as the fields of a JSON object. */
final class JsonCells implements Cells {
    private final JsonGenerator json;
    private final Iterator<String> names;

    JsonCells(JsonGenerator json, List<String> names) {
        this.json = json;
        this.names = names.iterator();
    }

    @Override
    public void text(@Nullable String value) throws IOException {
        json.writeStringField(names.next(), value);
    }

    @Override
    public void number(@Nullable String digits) throws IOException {
        json.writeFieldName(names.next());
        json.writeRawValue(String.valueOf(digits));
    }

    @Override
    public void bool(boolean value) throws IOException {
        json.writeBooleanField(names.next(), value);
    }
}
