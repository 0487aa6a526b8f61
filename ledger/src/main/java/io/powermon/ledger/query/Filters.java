package io.powermon.ledger.query;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.schema.Attribute;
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

    boolean admit(Map<Attribute, String> attributes) {
        return attributes.entrySet().containsAll(values.entrySet());
    }

    Filters ofNodes() {
        return only(Attribute::isOfNodes);
    }

    Filters ofTenants() {
        return only(attribute -> !attribute.isOfNodes());
    }

    private Filters only(Predicate<Attribute> wanted) {
        return new Filters(values.keySet().stream().filter(wanted).collect(toMap(attribute -> attribute, values::get)));
    }
}
