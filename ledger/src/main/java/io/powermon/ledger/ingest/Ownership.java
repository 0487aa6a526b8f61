package io.powermon.ledger.ingest;

import org.jspecify.annotations.Nullable;

/** A pod, ReplicaSet or Job, and its controller if it has one. */
public record Ownership(
        String uid, String namespace, String name, @Nullable Controller controller) {
    public record Controller(String uid, String kind, String name) {}
}
