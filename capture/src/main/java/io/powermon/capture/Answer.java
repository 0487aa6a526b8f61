package io.powermon.capture;

import org.jspecify.annotations.Nullable;

/** What a device answered. If {@code fault} names a kind of failure, {@code text} gives its reason. */
public record Answer(String text, @Nullable String fault) {
    /** For a question that a capture does not hold. */
    static final Answer MISSING = new Answer("the capture cannot answer it", "Missing");

    /** For a question that was still open when the capture ended. */
    static final Answer HUNG = new Answer("it hung until the capture ended", "Hung");

    public static Answer of(String text) {
        return new Answer(text, null);
    }
}
