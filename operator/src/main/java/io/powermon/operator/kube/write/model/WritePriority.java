package io.powermon.operator.kube.write.model;

/** The order in which waiting writes go, most urgent first. */
public enum WritePriority {
    /** A status that has turned worse. */
    WORSE_STATUS,
    /** The specs that make priority reporters of a group that is near its limit. */
    NEAR_LIMIT,
    /** Other statuses, DaemonSets and drift restarts. */
    PROMPT,
    EVENT,
    /** A budget's taint, put on a node or taken off. */
    TAINT,
    STALE_MARK,
    /** The nodes' specs and labels, of which thousands can wait. */
    BULK,
    /** A spec that lacks only its latest receipt. In a large fleet, these take most of the operator's writes. */
    RECEIPT,
    /** Labels that a NodePower copies from its Node. Nothing waits for them. */
    COPIED_LABELS
}
