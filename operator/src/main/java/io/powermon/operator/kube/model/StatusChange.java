package io.powermon.operator.kube.model;

/** How a new status differs from the one in the cluster, apart from its time. */
public enum StatusChange {
    NONE,
    /** Only numbers and messages. */
    FIGURES,
    /** A state or a condition, or the answer to an edit. */
    STATE,
    /** A change of state for the worse. */
    WORSE
}
