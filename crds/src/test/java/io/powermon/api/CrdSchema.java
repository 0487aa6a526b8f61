package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Generates a CRD from its class, and adds what the generator has no annotation for. */
final class CrdSchema {
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES, YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS)
            .disable(YAMLGenerator.Feature.SPLIT_LINES)
            .build();
    private static final String QUANTITY = "^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$";
    private static final Map<String, String> LIST_KEYS =
            Map.of("conditions", "type", "overrides", "group", "pdus", "name");
    private static final Map<String, String> LABEL_VALUES =
            Map.of("matchLabels", "/additionalProperties", "values", "/items");

    /** Nobody writes it by hand, so the reference leaves out its fields. */
    static final String FORMAT_2_LIST = "detailedPeriods";

    private CrdSchema() {}

    static ObjectNode of(Class<? extends HasMetadata> kind, Path scratch) throws IOException {
        new CRDGenerator()
                .inOutputDir(scratch.toFile())
                .withImplicitPreserveUnknownFields(false)
                .customResourceClasses(List.<Class<? extends HasMetadata>>of(kind))
                .generate();
        Path generated = scratch.resolve(HasMetadata.getFullResourceName(kind) + "-v1.yml");
        ObjectNode crd = YAML.readValue(generated.toFile(), ObjectNode.class);
        crd.withObject("/metadata/annotations").put(Api.SCHEMA_REVISION_ANNOTATION, "" + Api.SCHEMA_REVISION);
        orderColumnsAsDeclared(kind, crd.withArray("/spec/versions/0/additionalPrinterColumns"));

        ObjectNode root = crd.withObject("/spec/versions/0/schema/openAPIV3Schema");
        var parts = ((ParameterizedType) kind.getGenericSuperclass()).getActualTypeArguments();
        describe(root, kind);
        describe(root.withObject("/properties/spec"), (Class<?>) parts[0]);
        if (parts[1] == Void.class) {
            root.withObject("/properties").remove("status");
            crd.withObject("/spec/versions/0").remove("subresources");
        } else {
            describe(root.withObject("/properties/status"), (Class<?>) parts[1]);
        }
        if (kind == PowerBudget.class || kind == PowerMeter.class || kind == EnergyRecord.class) {
            root.putArray("required").add("spec");
        } else {
            // An absent spec gets its defaults, and a NodePower that no agent has touched reads Pending.
            root.withObject(kind == NodePower.class ? "/properties/status" : "/properties/spec")
                    .putObject("default");
        }
        if (kind == NodePower.class) {
            // Each has one writer. Naming the owner of each of their fields would add 1 KB to every stored object.
            Stream.of("spec", "status/properties/agent", "status/properties/energy", "status/properties/handles")
                    .forEach(part -> root.withObject("/properties/" + part).put("x-kubernetes-map-type", "atomic"));
        }
        if (kind == PowerMeter.class) {
            // With the meter off, nothing else would say why there are no readings.
            root.withObject("/properties/status/default")
                    .putArray("conditions")
                    .addObject()
                    .put("type", "Ready")
                    .put("status", "Unknown")
                    .put("reason", "Pending")
                    .put(
                            "message",
                            "powermon-meter has yet to see this; check the chart's meter.enabled, and the meter's pod");
        }
        if (kind == EnergyRecord.class) {
            // Agents of the last release send these during a rollout.
            JsonNode earlier = YAML.readTree(
                    Path.of("src/test/resources/earlier-records.yaml").toFile());
            ObjectNode spec = root.withObject("/properties/spec/properties");
            spec.set(FORMAT_2_LIST, earlier.get(FORMAT_2_LIST));
            spec.withObject("/periods/items/properties").set("sequence", earlier.get("sequence"));
        }
        refine(root.path("properties"));
        return crd;
    }

    static String yaml(JsonNode crd) throws IOException {
        return YAML.writeValueAsString(crd);
    }

    /** A CRD's schema as strict JSON Schema, for the chart's values. */
    static ObjectNode jsonSchema(JsonNode openApi) {
        ObjectNode schema = openApi.<ObjectNode>deepCopy()
                .retain("type", "anyOf", "enum", "minimum", "maximum", "pattern", "maxItems", "additionalProperties");
        if (openApi.has("items")) {
            schema.set("items", jsonSchema(openApi.get("items")));
        }
        if (openApi.has("properties")) {
            ObjectNode properties = schema.put("additionalProperties", false).putObject("properties");
            openApi.get("properties").forEachEntry((name, field) -> properties.set(name, jsonSchema(field)));
        }
        return schema;
    }

    private static void describe(ObjectNode schema, Class<?> type) {
        schema.put("description", type.getAnnotation(JsonClassDescription.class).value());
    }

    private static void orderColumnsAsDeclared(Class<?> kind, ArrayNode columns) {
        Map<String, JsonNode> byName = new HashMap<>();
        columns.forEach(column -> byName.put(column.get("name").asText(), column));
        columns.removeAll();
        for (var declared : kind.getAnnotationsByType(AdditionalPrinterColumn.class)) {
            // The API server drops a priority of 0. Helm would take that for a conflict with `kubectl apply -f crds/`.
            var column = (ObjectNode) byName.get(declared.name());
            columns.add(declared.priority() == 0 ? column.<ObjectNode>without("priority") : column);
        }
    }

    private static void refine(JsonNode properties) {
        for (var property : properties.properties()) {
            var schema = (ObjectNode) property.getValue();
            if (LIST_KEYS.containsKey(property.getKey()) && schema.has("items")) {
                schema.put("x-kubernetes-list-type", "map");
                schema.putArray("x-kubernetes-list-map-keys").add(LIST_KEYS.get(property.getKey()));
            }
            if (property.getKey().endsWith("Time") || property.getKey().equals("time")) {
                schema.put("format", "date-time");
            }
            if (LABEL_VALUES.containsKey(property.getKey())) {
                // Without a bound, the API server finds the rule on these strings too costly.
                schema.withObject(LABEL_VALUES.get(property.getKey())).put("maxLength", 63);
            }
            if (schema.has("x-kubernetes-int-or-string")) {
                schema.put("pattern", QUANTITY);
            }
            if (schema.get("x-kubernetes-validations") instanceof ArrayNode rules) {
                // The generator finds a record component's rule twice: on the field and on the accessor.
                List<JsonNode> distinct = rules.valueStream().distinct().toList();
                rules.removeAll().addAll(distinct);
            }
            Stream.of("minimum", "maximum")
                    .filter(schema::has)
                    .forEach(bound -> schema.put(bound, schema.get(bound).asLong()));
            if (schema.has("minimum") && schema.has("maximum")) {
                stateWholeRange(schema);
            }
            refine(schema.path("properties"));
            refine(schema.at("/items/properties"));
        }
    }

    /** The API server's own message for a bound names only the end that was passed. */
    private static void stateWholeRange(ObjectNode schema) {
        long min = schema.get("minimum").asLong();
        long max = schema.get("maximum").asLong();

        schema.withArray("/x-kubernetes-validations")
                .addObject()
                .put("rule", "self >= %d && self <= %d".formatted(min, max))
                .put("message", "must be from %d to %d".formatted(min, max));
    }
}
