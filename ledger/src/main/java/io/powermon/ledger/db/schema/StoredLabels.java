package io.powermon.ledger.db.schema;

import java.util.List;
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

    public int mostValuesOf(Attribute label) {
        return label.isOfNodes() ? MOST_NODE_VALUES : mostValues;
    }
}
