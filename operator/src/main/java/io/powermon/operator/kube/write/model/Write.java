package io.powermon.operator.kube.write.model;

/**
 * A write that is waiting for its turn.
 *
 * @param key names what it changes
 * @param requests how many the action makes
 */
public record Write(String key, WritePriority priority, int requests, Runnable action) {
    public Write(String key, WritePriority priority, Runnable action) {
        this(key, priority, 1, action);
    }
}
