package io.powermon.capture;

import org.jspecify.annotations.Nullable;

/** What a device answered. If {@code fault} names a kind of failure, {@code text} gives its reason. */
public record Answer(String text, @Nullable String fault) {
    private static final String HUNG = "Hung";

    public static Answer of(String text) {
        return new Answer(text, null);
    }

    static Answer missing(String question) {
        return new Answer("the capture cannot answer: " + question, "Missing");
    }

    /** For a question that was still open when the capture ended. */
    static Answer hung(String question) {
        return new Answer(question + " hung until the capture ended", HUNG);
    }

    public boolean isHung() {
        return HUNG.equals(fault);
    }
}
