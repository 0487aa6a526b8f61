package io.powermon.agent.sampling;

import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.Integrator;
import io.powermon.energy.plausibility.Dispute;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.Optional;

/** Compares the source in use with one on standby: at once, and then rarely. Its faults affect no other reading. */
final class SecondOpinion {
    private static final Duration AFTER_AGREEMENT = Duration.ofMinutes(30);
    private static final Duration AFTER_TROUBLE = Duration.ofMinutes(5);
    private static final Duration AFTER_GIVING_UP = Duration.ofHours(6);

    /** A walk of the SDR repository is spread over samples, or the source in use would have a gap. */
    private static final Duration LONGEST_READ = Duration.ofSeconds(1);

    private final PowerSource source;
    private final Integrator integrator;
    private final MonotonicClock clock;

    private Dispute dispute = new Dispute();
    private String figures = "";
    private long dueNanos;
    private int misses;
    private boolean preparing;

    SecondOpinion(PowerSource source, Component component, MonotonicClock clock) {
        this.source = source;
        this.clock = clock;
        integrator = new Integrator(source.name(), component, null);
        dueNanos = clock.nanos();
    }

    /** {@code inUse} must be of this sample. */
    void compareIfDue(MeasuredPower inUse) {
        if (clock.nanos() - dueNanos < 0) {
            return;
        }
        try {
            Optional<Integrator.Measurement> own = measure();
            preparing = own.isEmpty();
            own.ifPresent(measured -> compare(inUse, measured.watts()));
        } catch (SourceFault fault) {
            preparing = false;
            miss(fault);
        }
    }

    private Optional<Integrator.Measurement> measure() throws SourceFault {
        TimedRead<Optional<Reading>> read = TimedRead.of(
                clock,
                () -> source.readWithin(LONGEST_READ),
                reading -> reading.filter(Reading::needsExactTime).isPresent());
        return read.value().isEmpty()
                ? Optional.empty()
                : integrator.accept(read.with(read.value().get()), Duration.ZERO);
    }

    private void compare(MeasuredPower inUse, double watts) {
        misses = 0;
        dispute.observe(inUse.rawWatts(), watts, clock.nanos());
        if (Plausibility.disagree(inUse.rawWatts(), watts)) {
            figures = "%s read %.0f W and %s %.0f W".formatted(inUse.source(), inUse.rawWatts(), source.name(), watts);
        }
        if (!dispute.isConfirming()) {
            pause(dispute.isOpen() ? AFTER_TROUBLE : AFTER_AGREEMENT);
        }
    }

    private void miss(SourceFault fault) {
        if ((fault.isLasting() && !dispute.isOpen()) || ++misses > TrackedSource.TOLERATED_MISSES) {
            dispute = new Dispute();
            pause(AFTER_GIVING_UP);
        } else {
            pause(AFTER_TROUBLE);
        }
    }

    private void pause(Duration duration) {
        integrator.reset();
        dueNanos = clock.nanos() + duration.toNanos();
    }

    /** Both sources and their figures, while they disagree. */
    Optional<String> disagreement() {
        return dispute.isOpen() ? Optional.of(figures) : Optional.empty();
    }

    /** Whether the source needs more samples to give a reading. */
    boolean isPreparing() {
        return preparing;
    }
}
