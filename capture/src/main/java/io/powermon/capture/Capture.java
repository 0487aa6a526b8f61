package io.powermon.capture;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code read}. Times are nanoseconds since it began.
 *
 * @param program such as {@code powermon-agent}
 * @param options of {@code read}, by name
 * @param printed what {@code read --output json} printed in that run. A replay does not use it
 */
public record Capture(
        int format,
        String program,
        String version,
        Map<String, String> options,
        List<String> printed,
        List<Round> rounds) {
    public static final int FORMAT = 1;
    static final int MAX_BYTES = 4 << 20;
    static final int MAX_EXCHANGES = 15_000;
    static final int MAX_ROUNDS = 1_000;
    static final long MAX_NANOS = Duration.ofDays(7).toNanos();

    /** Options by name, as a command line has them. */
    public static String[] arguments(Map<String, String> options) {
        return options.entrySet().stream()
                .map(option -> option.getKey() + "=" + option.getValue())
                .toArray(String[]::new);
    }

    /** What was asked between two pauses. */
    public record Round(long nanos, List<Exchange> exchanges) {}

    /** {@code nanos} is when the answer came. */
    public record Exchange(
            long nanos,
            String question,
            String answer,
            @Nullable String fault) {
        Exchange(long nanos, String question, Answer answer) {
            this(nanos, question, answer.text(), answer.fault());
        }

        Answer toAnswer() {
            return new Answer(answer, fault);
        }
    }
}
