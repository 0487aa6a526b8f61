package io.powermon.ledger.db.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/** The column {@code labels}: a JSON object with sorted keys, so that equal labels have equal texts. */
public final class LabelsJson {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<Map<String, String>> LABELS = new TypeReference<>() {};

    private LabelsJson() {}

    public static String of(Map<String, String> labels) {
        return JSON.valueToTree(new TreeMap<>(labels)).toString();
    }

    /** The part of the text that says that a key has a value. Neither can hold a quote, so no other part is like it. */
    public static String member(String key, String value) {
        return '"' + key + "\":\"" + value + '"';
    }

    public static Map<String, String> in(ResultSet row) throws SQLException {
        try {
            return JSON.readValue(row.getString("labels"), LABELS);
        } catch (JsonProcessingException e) {
            throw new SQLException("some stored labels are damaged", e);
        }
    }
}
