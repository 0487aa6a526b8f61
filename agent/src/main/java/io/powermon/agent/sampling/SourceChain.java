package io.powermon.agent.sampling;

import io.powermon.agent.energy.Baseline;
import io.powermon.agent.source.MonotonicClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.SourceFault;
import io.powermon.energy.Component;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sources of one coverage, best first. A sample reads down the list until one suffices, and seldom further. */
final class SourceChain {
    private final Component coverage;
    private final MonotonicClock clock;

    /** Outlives any change of plan, so that editing the spec cannot hurry requests to a wedged BMC. */
    private final Retry bmcRetry = Retry.ofBmc();

    private final Map<Pair, SecondOpinion> opinions = new HashMap<>();

    private @Nullable Baseline carriedOver;
    private List<SourceTrack> tracks = List.of();
    private volatile @Nullable ReadInFlight inFlight;
    private volatile boolean awaitsSecondOpinion;

    record ReadInFlight(PowerSource source, long sinceNanos) {}

    private record Pair(PowerSource inUse, PowerSource standby) {}

    SourceChain(Component coverage, MonotonicClock clock, @Nullable Baseline carriedOver) {
        this.coverage = coverage;
        this.clock = clock;
        this.carriedOver = carriedOver;
    }

    ChainSample sample(List<PowerSource> sources, Duration interval) {
        tracks = sources.stream().map(this::trackOf).toList();
        carriedOver = null;

        SourceTrack chosen = null;
        SourceFault bmcFault = bmcRetry.standingFault(clock.nanos());
        for (SourceTrack track : tracks) {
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

    private List<SecondOpinion> secondOpinionsOn(SourceTrack chosen) {
        Power power = chosen.power();
        List<SecondOpinion> others = new ArrayList<>();
        for (SourceTrack track : tracks.subList(tracks.indexOf(chosen) + 1, tracks.size())) {
            PowerSource standby = track.source();
            if (standby.givesSecondOpinion()) {
                SecondOpinion opinion = opinions.computeIfAbsent(
                        new Pair(chosen.source(), standby), pair -> new SecondOpinion(standby, coverage, clock));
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
    private @Nullable SourceFault askBmc(SourceTrack track, @Nullable SourceFault standing, Duration interval) {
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

    private @Nullable SourceFault read(SourceTrack track, Duration interval) {
        inFlight = new ReadInFlight(track.source(), clock.nanos());
        try {
            return track.read(clock, interval);
        } finally {
            inFlight = null;
        }
    }

    /** A source on probation is better than none. */
    private ChainSample outcome(@Nullable SourceTrack chosen, @Nullable String disagreement) {
        List<SourceReport> reports = tracks.stream()
                .map(track -> disagreement != null && track.equals(chosen)
                        ? track.report().disputed(disagreement)
                        : track.report())
                .toList();
        SourceTrack used = chosen != null
                ? chosen
                : tracks.stream()
                        .filter(track -> track.power() != null)
                        .findFirst()
                        .orElse(null);
        return used == null
                ? new ChainSample(reports, null, false, null, null)
                : new ChainSample(reports, used.power(), used.proven(), used.span(), used.baseline());
    }

    private SourceTrack trackOf(PowerSource source) {
        return tracks.stream()
                .filter(track -> track.source().equals(source))
                .findFirst()
                .orElseGet(() -> new SourceTrack(source, coverage, carriedOver));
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
