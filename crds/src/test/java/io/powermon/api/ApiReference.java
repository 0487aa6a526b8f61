package io.powermon.api;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Renders CRDs as the Markdown of {@code docs/reference/api.md}. */
final class ApiReference {
    private ApiReference() {}

    static String of(List<? extends JsonNode> crds) {
        var page = new StringBuilder("""
                # API reference

                API `powermon.io/v1alpha1`. Every kind is cluster-scoped, and `kubectl get powermon` lists them all.
                `make generate` writes this page from the classes in `crds/`.
                """);
        for (JsonNode crd : crds) {
            JsonNode schema = crd.at("/spec/versions/0/schema/openAPIV3Schema");
            page.append("\n## %s\n\n%s Short name: `%s`.\n"
                    .formatted(
                            crd.at("/spec/names/kind").asText(),
                            schema.get("description").asText(),
                            crd.at("/spec/names/shortNames/0").asText()));
            for (var part : schema.get("properties").properties()) {
                page.append("\n### %s\n\n%s\n\n"
                        .formatted(
                                part.getKey(),
                                part.getValue().get("description").asText()));
                page.append("| Field | Values | Default | Meaning |\n|---|---|---|---|\n");
                appendRows(page, "", part.getValue());
            }
        }
        return page.toString();
    }

    private static void appendRows(StringBuilder page, String prefix, JsonNode parent) {
        for (var property : parent.path("properties").properties()) {
            JsonNode field = property.getValue();
            String path = prefix + property.getKey();
            String description = field.path("description").asText();
            page.append("| `%s` | %s | %s | %s |\n"
                    .formatted(path, values(field), field.path("default").asText(), description));
            if (!description.equals("As in the PowerMonitor.") && !path.equals(CrdSchema.FORMAT_2_LIST)) {
                appendRows(page, path + ".", field);
                appendRows(page, path + "[].", field.path("items"));
            }
        }
    }

    private static String values(JsonNode field) {
        if (field.has("enum")) {
            return field.get("enum").valueStream().map(JsonNode::asText).collect(joining(", "));
        }
        if (field.has("maximum")) {
            return field.get("minimum").asLong() + " to " + field.get("maximum").asLong();
        }
        if (field.has("maxItems")) {
            return "list of at most " + field.get("maxItems").asLong();
        }
        return field.has("format")
                ? field.get("format").asText()
                : field.path("type").asText("quantity");
    }
}
