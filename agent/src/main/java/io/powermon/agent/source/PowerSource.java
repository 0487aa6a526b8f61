package io.powermon.agent.source;

import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.time.Duration;
import java.util.Optional;

/** One way of asking the hardware about power. A source holds no handle between reads, and only one thread reads it. */
public interface PowerSource {
    /** Appears in the status, in metric labels and in {@code read}'s output. */
    String name();

    /** Returns what the hardware said, plausible or not. */
    Reading read() throws SourceFault;

    /** As {@link #read}, but empty if it has not finished preparing in about that time. The next call goes on. */
    default Optional<Reading> readWithin(Duration limit) throws SourceFault {
        return Optional.of(read());
    }

    /** Whether it is compared with a better source that works. RAPL's sources all read the same registers. */
    default boolean givesSecondOpinion() {
        return responder() == Responder.BMC;
    }

    /** What answers a read, which decides how gently a failing source is retried. */
    default Responder responder() {
        return Responder.KERNEL;
    }

    /** How long a read may take before the source is reported as hung. */
    default Duration deadline() {
        return Duration.ofSeconds(10);
    }

    enum Responder {
        /** Reads are cheap. */
        KERNEL,
        /** Reads are slow, and a failing one may write to the kernel log. */
        FIRMWARE,
        /** Firmware too, and shared: a fault of the BMC holds for every source that asks it. */
        BMC
    }

    /** Stands in for a source that the settings turn off, so that the status can say so. */
    record Disabled(String name, String reason) implements PowerSource {
        @Override
        public Reading read() throws SourceFault {
            throw new SourceFault(SourceState.Disabled, reason);
        }
    }
}
