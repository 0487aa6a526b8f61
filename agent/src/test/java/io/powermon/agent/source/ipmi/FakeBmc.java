package io.powermon.agent.source.ipmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Answers with a function, and checks that it never has two handles open. */
public final class FakeBmc implements Bmc {
    public final List<Request> requests = new ArrayList<>();
    public int opens;
    public boolean isOpen;
    public Function<Request, byte[]> answers;

    public FakeBmc(Function<Request, byte[]> answers) {
        this.answers = answers;
    }

    /** Gives these replies in order, and then the last for ever. */
    public static FakeBmc replying(String... replies) {
        AtomicInteger next = new AtomicInteger();
        return new FakeBmc(request -> hex(replies[Math.min(next.getAndIncrement(), replies.length - 1)]));
    }

    public static byte[] hex(String bytes) {
        return HexFormat.of().parseHex(bytes.replace(" ", ""));
    }

    public static String dcmi(int watts) {
        return "00 dc %02x %02x 0100 ff7f 2c01 00000000 e8030000 40".formatted(watts & 0xFF, watts >> 8);
    }

    @Override
    public Session open() {
        assertThat(isOpen).as("a second handle").isFalse();
        isOpen = true;
        opens++;
        return new Session() {
            @Override
            public Reply ask(Request request) {
                requests.add(request);
                return new Reply(request, answers.apply(request));
            }

            @Override
            public void close() {
                isOpen = false;
            }
        };
    }
}
