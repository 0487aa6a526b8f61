package io.powermon.meter.device;

import io.powermon.capture.Answer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A fault in a capture. Its reason may name an address or a certificate, so only its cause and its code are kept. */
public final class CapturedFaults {
    private static final Pattern CODE = Pattern.compile("(HTTP|SNMP error) \\d{1,3}");

    private CapturedFaults() {}

    public static Answer answer(MeterFault fault) {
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
