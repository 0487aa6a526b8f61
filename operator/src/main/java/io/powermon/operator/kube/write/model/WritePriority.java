package io.powermon.operator.kube.write.model;

/** Most urgent first. */
public enum WritePriority {
    /** A status that has turned worse. */
    BAD_NEWS,
    /** Other statuses, DaemonSets, drift restarts and express permits. */
    PROMPT,
    EVENT,
    STALE_MARK,
    /** The nodes' specs and labels, of which thousands can wait. */
    BULK,
    /** Labels that a NodePower copies from its Node. Nothing waits for them. */
    COPIED_LABELS
}
