package io.powermon.agent.sampling;

import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.List;

/** A source whose next reading a test sets. */
public final class FakeSource implements PowerSource {
    public volatile Answer answer;
    public volatile int reads;
    private final String name;
    private final Responder responder;

    public interface Answer {
        Reading get() throws SourceFault;
    }

    public FakeSource(String name, Responder responder, Answer answer) {
        this.name = name;
        this.responder = responder;
        this.answer = answer;
    }

    public static FakeSource bmc(String name, double watts) {
        return new FakeSource(name, Responder.BMC, () -> new Reading.Gauge(watts, name));
    }

    /** A counter that has run at these watts since the clock's zero. */
    public static FakeSource rapl(FakeClock clock, double watts) {
        long range = 262_143_328_850L;
        return new FakeSource(
                "rapl",
                Responder.KERNEL,
                () -> new Reading.Counters(
                        List.of(new CounterValue("package-0", (long) (watts * clock.nanos() / 1000) % range, range))));
    }

    public void reads(double watts) {
        answer = () -> new Reading.Gauge(watts, name);
    }

    public void fails(SourceState state, SourceFault.Kind kind) {
        answer = () -> {
            throw new SourceFault(state, kind, "it is " + state);
        };
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Responder responder() {
        return responder;
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // one thread reads a source
    public Reading read() throws SourceFault {
        reads++;
        return answer.get();
    }
}
