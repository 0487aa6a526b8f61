package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import java.util.Map;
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

    Filters ofNodes() {
        String node = node();
        return node == null ? NONE : new Filters(Map.of(Attribute.NODE, node));
    }
}
