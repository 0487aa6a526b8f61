package io.powermon.agent.sampling;

import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One component's sources, best first. A sample reads down the list until one suffices, and seldom further. */
final class SourceChain {
    private final Component component;
    private final MonotonicClock clock;

    /** Outlives any change of plan, so that editing the spec cannot hurry requests to a wedged BMC. */
    private final Retry bmcRetry = Retry.ofBmc();

    private final Map<Pair, SecondOpinion> opinions = new HashMap<>();

    private @Nullable CounterBaseline carriedOver;
    private List<TrackedSource> tracked = List.of();
    private volatile @Nullable ReadInFlight inFlight;
    private volatile boolean awaitsSecondOpinion;

    record ReadInFlight(PowerSource source, long sinceNanos) {}

    private record Pair(PowerSource inUse, PowerSource standby) {}

    SourceChain(Component component, MonotonicClock clock, @Nullable CounterBaseline carriedOver) {
        this.component = component;
        this.clock = clock;
        this.carriedOver = carriedOver;
    }

    ChainSample sample(List<PowerSource> sources, Duration interval) {
        tracked = sources.stream().map(this::trackedOf).toList();
        carriedOver = null;

        TrackedSource chosen = null;
        SourceFault bmcFault = bmcRetry.standingFault(clock.nanos());
        for (TrackedSource track : tracked) {
            if (chosen != null) {
                track.standByFor(chosen.source());
            } else if (!track.isBackingOff(clock.nanos())) {
                if (track.source().responder() == PowerSource.Responder.BMC) {
                    bmcFault = askBmc(track, bmcFault, interval);
                } else {
                    read(track, interval);
                }
                chosen = track.suffices() ? track : null;
            }
        }
        opinions.keySet().removeIf(pair -> !sources.contains(pair.inUse) || !sources.contains(pair.standby));
        List<SecondOpinion> others = chosen == null ? List.of() : secondOpinionsOn(chosen);
        awaitsSecondOpinion = others.stream().anyMatch(SecondOpinion::isPreparing);
        return outcome(
                chosen,
                others.stream()
                        .flatMap(opinion -> opinion.disagreement().stream())
                        .findFirst()
                        .orElse(null));
    }

    private List<SecondOpinion> secondOpinionsOn(TrackedSource chosen) {
        MeasuredPower power = chosen.power();
        List<SecondOpinion> others = new ArrayList<>();
        for (TrackedSource track : tracked.subList(tracked.indexOf(chosen) + 1, tracked.size())) {
            PowerSource standby = track.source();
            if (standby.givesSecondOpinion()) {
                SecondOpinion opinion = opinions.computeIfAbsent(
                        new Pair(chosen.source(), standby), pair -> new SecondOpinion(standby, component, clock));
                if (power != null && !power.held()) {
                    inFlight = new ReadInFlight(standby, clock.nanos());
                    opinion.compareIfDue(power);
                    inFlight = null;
                }
                others.add(opinion);
            }
        }
        return others;
    }

    /** Returns the fault that holds for the BMC's remaining sources in this sample, if any. */
    private @Nullable SourceFault askBmc(TrackedSource track, @Nullable SourceFault standing, Duration interval) {
        if (standing != null) {
            track.miss(standing);
            return standing;
        }
        SourceFault fault = read(track, interval);
        if (fault != null && fault.concernsDevice()) {
            bmcRetry.failed(fault, clock.nanos(), interval);
            return fault;
        }
        bmcRetry.succeeded(); // a refusal is an answer too
        return null;
    }

    private @Nullable SourceFault read(TrackedSource track, Duration interval) {
        inFlight = new ReadInFlight(track.source(), clock.nanos());
        try {
            return track.read(clock, interval);
        } finally {
            inFlight = null;
        }
    }

    /** A source on probation is better than none. */
    private ChainSample outcome(@Nullable TrackedSource chosen, @Nullable String disagreement) {
        List<SourceReport> reports = tracked.stream()
                .map(track -> disagreement != null && track.equals(chosen)
                        ? track.report().disputed(disagreement)
                        : track.report())
                .toList();
        TrackedSource used = chosen != null
                ? chosen
                : tracked.stream()
                        .filter(track -> track.power() != null)
                        .findFirst()
                        .orElse(null);
        return used == null
                ? new ChainSample(reports, null, false, null, null)
                : new ChainSample(reports, used.power(), used.proven(), used.span(), used.baseline());
    }

    private TrackedSource trackedOf(PowerSource source) {
        return tracked.stream()
                .filter(track -> track.source().equals(source))
                .findFirst()
                .orElseGet(() -> new TrackedSource(source, component, carriedOver));
    }

    /** Safe to call from any thread. */
    @Nullable
    ReadInFlight inFlight() {
        return inFlight;
    }

    /** Safe to call from any thread. */
    boolean awaitsSecondOpinion() {
        return awaitsSecondOpinion;
    }
}
