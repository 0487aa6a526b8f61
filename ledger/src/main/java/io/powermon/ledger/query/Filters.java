package io.powermon.ledger.query;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.schema.Attribute;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The value that energy must have for each of some attributes, to be in a report. */
public record Filters(Map<Attribute, String> values) {
    public static final Filters NONE = new Filters(Map.of());

    /** Whether it picks among a node's pods. */
    boolean isOfTenants() {
        return values.keySet().stream().anyMatch(attribute -> !attribute.isOfNodes());
    }

    public @Nullable String namespace() {
        return values.get(Attribute.NAMESPACE);
    }

    @Nullable
    String node() {
        return values.get(Attribute.NODE);
    }

    Filters and(Attribute attribute, String value) {
        Map<Attribute, String> more = new HashMap<>(values);
        more.put(attribute, value);
        return new Filters(more);
    }

    Filters ofNodes() {
        return only(Attribute::isOfNodes);
    }

    Filters ofNodeLabels() {
        return only(attribute -> attribute.isOfNodes() && attribute.isLabel());
    }

    Filters only(Predicate<Attribute> kept) {
        return new Filters(values.entrySet().stream()
                .filter(filter -> kept.test(filter.getKey()))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Whether an object with those labels passes. All filters must be on its labels. */
    boolean pass(Map<String, String> labels) {
        return values.entrySet().stream()
                .allMatch(filter ->
                        filter.getValue().equals(labels.get(filter.getKey().key())));
    }
}
