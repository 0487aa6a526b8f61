package io.powermon.operator.controller.write;

/**
 * A write that is waiting for its turn.
 *
 * @param key names what it changes
 * @param requests how many the action makes
 */
public record Write(String key, Priority priority, int requests, Runnable action) {
    public Write(String key, Priority priority, Runnable action) {
        this(key, priority, 1, action);
    }
}
