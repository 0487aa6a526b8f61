package io.powermon.ledger.db.schema;

/** Something that energy is grouped or filtered by. Its name is spelled as in a report's {@code by}, and is stored. */
public record Attribute(String name) {
    public static final Attribute NAMESPACE = new Attribute("namespace");
    public static final Attribute WORKLOAD = new Attribute("workload");
    /** Of a workload. Reports only filter by it. */
    public static final Attribute KIND = new Attribute("kind");

    public static final Attribute NODE = new Attribute("node");
    public static final Attribute MONITOR = new Attribute("monitor");

    /**
     * No report groups by it. Its value lists what else was stored of the energy, with commas: labels, and {@link #POD}.
     * All energy has it, so its rows are also the totals.
     */
    public static final Attribute STORED_KEYS = new Attribute("stored_keys");

    /** Marks energy that was stored with its pods' nodes and reservations, which version 0.1.0 did not do. */
    public static final Attribute POD = new Attribute("pod");

    public static final String LABEL_PREFIX = "label:";
    public static final String NODE_LABEL_PREFIX = "node-label:";

    // No label can have these values.
    public static final String UNLABELLED = "(unlabelled)";
    public static final String EMPTY = "(empty)";
    public static final String OVER_LIMIT = "(over-limit)";
    public static final String NOT_RECORDED = "(not-recorded)";

    public static Attribute label(String key) {
        return new Attribute(LABEL_PREFIX + key);
    }

    public static Attribute nodeLabel(String key) {
        return new Attribute(NODE_LABEL_PREFIX + key);
    }

    /** Of a pod or of a node. */
    public boolean isLabel() {
        return name.startsWith(LABEL_PREFIX) || name.startsWith(NODE_LABEL_PREFIX);
    }

    /** Only for a label. */
    public String key() {
        return name.substring(name.indexOf(':') + 1);
    }

    /** Whether its groups are made of whole nodes. */
    public boolean isOfNodes() {
        return equals(NODE) || equals(MONITOR) || equals(STORED_KEYS) || name.startsWith(NODE_LABEL_PREFIX);
    }

    public boolean isOfWorkloads() {
        return equals(WORKLOAD) || equals(KIND);
    }

    @Override
    public String toString() {
        return name;
    }
}
