package io.powermon.meter.redfish;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.meter.device.DeviceAddress;
import io.powermon.meter.device.MeterFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A resource's JSON, read as loosely as firmware writes it. Properties are named by JSON pointers. */
record Resource(String path, JsonNode json, Set<DeviceAddress> origin) {
    private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,15}(\\.\\d{1,20})?");

    boolean exists() {
        return !json.isMissingNode();
    }

    /** An array's entries. An object counts as an array of one. */
    static List<JsonNode> entries(JsonNode node) {
        List<JsonNode> entries = new ArrayList<>();
        if (node.isArray()) {
            node.forEach(entries::add);
        } else if (!node.isMissingNode() && !node.isNull()) {
            entries.add(node);
        }
        return entries;
    }

    /** An array of one counts as its entry. */
    private JsonNode at(String pointer) {
        JsonNode node = json;
        for (String name : pointer.substring(1).split("/", -1)) {
            node = (node.isArray() && node.size() == 1 ? node.get(0) : node).path(name);
        }
        return node;
    }

    static @Nullable Double number(JsonNode node) {
        if (node.isNumber()) {
            return node.doubleValue();
        }
        String text = node.asText("").strip();
        return DECIMAL.matcher(text).matches() ? Double.valueOf(text) : null;
    }

    @Nullable
    Double number(String pointer) {
        return number(at(pointer));
    }

    String text(String pointer) {
        return at(pointer).asText("");
    }

    List<String> links(String pointer) throws MeterFault {
        List<String> paths = new ArrayList<>();
        for (JsonNode entry : entries(at(pointer))) {
            String link = (entry.isObject() ? entry.path("@odata.id") : entry).asText("");
            if (!link.isBlank()) {
                paths.add(Links.resolve(link, path, origin));
            }
        }
        return paths;
    }

    @Nullable
    String link(String pointer) throws MeterFault {
        return links(pointer).stream().findFirst().orElse(null);
    }
}
