package io.powermon.meter.daemon;

import static java.util.Objects.requireNonNull;

import io.powermon.api.MeterReading.State;
import io.powermon.api.PduReadingBuilder;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.api.PowerMeterStatus.PduState;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A PDU, whose reading stands in its PowerMeter's status. */
final class PduTarget extends Target {
    private static final int POLLS_UNTIL_OUTDATED = 3;

    private final String name;
    private final MonotonicClock clock;
    private final Handover inherited;
    private Duration period = Duration.ZERO;
    private Poller.@Nullable Result last;
    private Poller.@Nullable Result previousReading;
    private int mostUnits;
    private final String epoch = UUID.randomUUID().toString().substring(0, 8);
    private double joules;
    private long measuredNanos;

    PduTarget(String meter, String name, Endpoint endpoint, Handover inherited, Services services) {
        super(key(meter, name), endpoint, inherited.logins(), services);
        this.name = name;
        this.clock = services.clock();
        this.inherited = inherited;
    }

    static String key(String meter, String name) {
        return "PDU " + meter + "/" + Printable.of(name);
    }

    /** The status keeps the count of units through restarts, and through any edit but of the name. */
    void configure(PowerMeter meter) {
        period = Duration.ofSeconds(meter.getSpec().pollSeconds());
        if (last == null && meter.getStatus() != null) {
            meter.getStatus().pdu(name).ifPresent(shown -> mostUnits = shown.units());
        }
    }

    @Override
    String name() {
        return name;
    }

    @Override
    @Nullable
    State state() {
        if (last == null) {
            return null;
        }
        return problem().isEmpty() ? State.Working : State.Failing;
    }

    @Override
    Optional<PowerMeterStatus.Problem> problem() {
        MeterFault fault = fault();
        if (fault == null && last != null && isOutdated(last, clock.nanos())) {
            fault = new MeterFault(
                    Cause.Timeout, "its poll takes longer than three periods; check the PDU, or poll less often");
        }
        return Optional.ofNullable(fault)
                .map(found -> new PowerMeterStatus.Problem(name, found.cause().name(), found.reason()));
    }

    private boolean isOutdated(Poller.Result poll, long nowNanos) {
        return nowNanos - poll.nanos() >= POLLS_UNTIL_OUTDATED * period.toNanos();
    }

    @Override
    Duration period() {
        return period;
    }

    @Override
    Poller.Request request(Secrets.Version secret) {
        return new Poller.Request(secret, false, false);
    }

    @Override
    void accept(Sample sample, Poller.Result result) throws MeterFault {
        // A unit that falls off its chain still draws power, and must not look like a saving.
        if (sample.units() < mostUnits) {
            throw new MeterFault(
                    Cause.NoReading,
                    "it lists only " + sample.units() + " of the " + mostUnits + " units or inlets that it had;"
                            + " check the chain's cables, or give the PDU another name if that is on purpose");
        }
        mostUnits = sample.units();
        if (previousReading != null && !isOutdated(previousReading, result.nanos())) {
            long nanos = result.nanos() - previousReading.nanos();
            double before = requireNonNull(previousReading.require().watts());
            joules += (before + requireNonNull(sample.watts())) / 2 * MonotonicClock.seconds(nanos);
            measuredNanos += nanos;
        }
        previousReading = result;
        last = result;
    }

    @Override
    void fail(MeterFault fault, Poller.Result result) {
        previousReading = null;
        last = result;
    }

    @Override
    Handover handover(Logins logins) {
        return new Handover(last == null ? inherited.time() : last.time().toString(), logins, null);
    }

    PduReading reading() {
        Optional<PowerMeterStatus.Problem> problem = problem();
        if (problem.isPresent()) {
            return reading(
                    PduState.Failing, problem.get().cause(), problem.get().reason(), null);
        }
        if (last == null) {
            return reading(null, null, "powermon-meter has yet to read it", null);
        }
        Sample sample = requireNonNull(last.sample());
        return reading(PduState.Working, null, sample.explanation(), (int) Math.round(requireNonNull(sample.watts())));
    }

    private PduReading reading(
            @Nullable PduState state, @Nullable String cause, String reason, @Nullable Integer watts) {
        return PduReadingBuilder.builder()
                .name(name)
                .state(state)
                .cause(cause)
                .reason(reason)
                .watts(watts)
                .retryTime(logins().retryTime())
                .session(logins().session())
                .units(mostUnits)
                .epoch(epoch)
                .joules(Math.round(joules))
                .measuredMillis(TimeUnit.NANOSECONDS.toMillis(measuredNanos))
                .build();
    }
}
