package io.powermon.e2e.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a JSON or OpenAPI schema accepts, as lines such as {@code .spec.mode = Auto} that two versions can compare. */
public final class SchemaFacts {
    private final JsonNode root;

    /** Each field, and each of its types and enum values. A later version must have them all. */
    public final SortedSet<String> accepted = new TreeSet<>();

    /** The fields that must be present. */
    public final SortedSet<String> required = new TreeSet<>();

    public SchemaFacts(JsonNode root) {
        this.root = root;
        visit("", root);
    }

    /** Whether the fact is an enum's value, and this schema has a string with no enum there. */
    public boolean acceptsAsFreeText(String fact) {
        String[] pathAndValue = fact.split(" = ", 2);
        return pathAndValue.length == 2
                && accepted.contains(pathAndValue[0] + " is string")
                && accepted.stream().noneMatch(other -> other.startsWith(pathAndValue[0] + " = "));
    }

    private void visit(String path, JsonNode schema) {
        if (!schema.isObject()) {
            return;
        }
        if (schema.has("$ref")) {
            visit(path, root.requiredAt(schema.get("$ref").asText().substring("#".length())));
        }
        accepted.add(path);
        JsonNode type = schema.path("type");
        (type.isTextual() ? Stream.of(type) : type.valueStream())
                .forEach(name -> accepted.add(path + " is " + name.asText()));
        schema.path("enum").forEach(value -> accepted.add(path + " = " + value.asText()));
        schema.path("required").forEach(name -> required.add(path + "." + name.asText()));
        schema.path("properties").forEachEntry((name, field) -> visit(path + "." + name, field));
        visit(path + "[]", schema.path("items"));
        visit(path + ".*", schema.path("additionalProperties"));
        for (String choice : List.of("anyOf", "oneOf", "allOf")) {
            schema.path(choice).forEach(option -> visit(path, option));
        }
    }
}
