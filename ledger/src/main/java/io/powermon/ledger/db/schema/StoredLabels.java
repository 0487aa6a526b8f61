package io.powermon.ledger.db.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The label keys that the ledger stores.
 *
 * @param ofPods taken from a pod's namespace, or else the pod
 * @param mostValues in each {@link LabelQuota} of those keys
 */
public record StoredLabels(List<String> ofPods, List<String> ofNodes, int mostValues) {
    public static final StoredLabels NONE = new StoredLabels(List.of(), List.of(), 0);

    /** Twice the largest cluster, so that each node can have a value of its own. */
    private static final int MOST_NODE_VALUES = 10_000;

    public List<Attribute> attributes() {
        return Stream.concat(
                        ofPods.stream().map(Attribute::label), ofNodes.stream().map(Attribute::nodeLabel))
                .toList();
    }

    /** The value of {@link Attribute#STORED_KEYS} for energy that is stored with these. */
    public String storedKeys() {
        return Stream.concat(attributes().stream(), Stream.of(Attribute.POD))
                .map(Attribute::name)
                .sorted()
                .collect(joining(","));
    }

    public static Set<Attribute> attributesIn(String storedKeys) {
        return Stream.of(storedKeys.split(",", -1)).map(Attribute::new).collect(toSet());
    }

    public int mostValuesOf(Attribute label) {
        return label.isOfNodes() ? MOST_NODE_VALUES : mostValues;
    }
}
