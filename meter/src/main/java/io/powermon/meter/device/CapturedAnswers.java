package io.powermon.meter.device;

import io.powermon.capture.Answer;
import io.powermon.capture.Recorder;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A device's answers in a capture. A fault's reason may name an address or a certificate, so only its cause and its code are kept. */
public final class CapturedAnswers {
    private static final Pattern CODE = Pattern.compile("(HTTP|SNMP error) \\d{1,3}");

    private CapturedAnswers() {}

    /** Keeps the read's result as {@code redacted} gives it, or else its fault. The caller gets the real one. */
    public static <T> T record(
            Recorder recorder, String question, MeterFault.Read<T> read, Function<T, String> redacted)
            throws MeterFault {
        try {
            T result = read.get();
            recorder.keep(question, Answer.of(redacted.apply(result)));
            return result;
        } catch (MeterFault fault) {
            recorder.keep(question, answer(fault));
            throw fault;
        }
    }

    private static Answer answer(MeterFault fault) {
        String code = CODE.matcher(fault.reason())
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElse("the request failed");
        return new Answer(code, fault.cause().name());
    }

    /** Returns the answer's text, if it is no fault. */
    public static String text(String question, Answer answer) throws MeterFault {
        if (answer.fault() == null) {
            return answer.text();
        }
        throw Stream.of(Cause.values())
                .filter(cause -> cause.name().equals(answer.fault()))
                .findFirst()
                .map(cause -> new MeterFault(cause, question + ": " + answer.text()))
                .orElseGet(() -> new MeterFault(Cause.BadReply, answer.text()));
    }
}
