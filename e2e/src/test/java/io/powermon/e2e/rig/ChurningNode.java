package io.powermon.e2e.rig;

import static java.util.stream.Collectors.toMap;

import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.attribution.NodeObservation;
import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.testing.Periods;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The agent's attribution on a node with random pods, power and gaps. */
public final class ChurningNode {
    public final String name;
    private final Random random;
    private final AttributionState attribution = new AttributionState();
    private final AccountingConfig config;
    private final Map<String, Long> pods = new TreeMap<>();
    private final List<Period> periods = new ArrayList<>();
    private final double firstJoules;
    private long millis;
    private long allPods;
    private double joules;
    private double gapSeconds;
    private int delivered;

    public ChurningNode(String name, Instant start, Random random) {
        this.name = name;
        this.random = random;
        config =
                new AccountingConfig("monitor-" + random.nextInt(2), Accounting.DEFAULTS, new Machine(64, false), null);
        millis = start.toEpochMilli();
        firstJoules = random.nextDouble(1e10);
        joules = firstJoules;
        observe();
    }

    /** Then closes the open period. */
    public void runUntil(Instant end) {
        while (millis < end.toEpochMilli()) {
            long step = Math.min(random.nextInt(1000, 600_000), end.toEpochMilli() - millis);
            millis += step;
            if (random.nextInt(20) == 0) {
                gapSeconds += step / 1e3;
            } else {
                joules += random.nextDouble(90, 900) * step / 1e3;
            }
            pods.putIfAbsent("p" + random.nextInt(40), 0L);
            for (var pod : pods.entrySet()) {
                long used = random.nextLong(step * 1_000_000);
                pod.setValue(pod.getValue() + used);
                allPods += used;
            }
            pods.keySet().removeIf(pod -> random.nextInt(4) == 0);
            observe();
        }
        keep(attribution.close(config));
    }

    private void observe() {
        long nanos = millis * 1_000_000;
        Map<String, PodName> names = pods.keySet().stream()
                .filter(uid -> !uid.equals("p0"))
                .collect(toMap(uid -> uid, uid -> new PodName("team-" + uid.charAt(1), uid)));
        keep(attribution.update(
                new NodeObservation(
                        "boot",
                        nanos,
                        new EnergyCounter.State(joules, gapSeconds, nanos),
                        millis,
                        random.nextInt(30) == 0 ? Scope.CpuAndMemory : Scope.Node,
                        Total.ZERO,
                        false,
                        new CpuUsage(allPods + nanos / 10, allPods, Map.copyOf(pods)),
                        names,
                        GpuSnapshot.NONE,
                        Map.of()),
                config));
    }

    private void keep(List<Period> closed) {
        closed.forEach(period -> periods.add(period.numbered(periods.size() + 1L)));
    }

    /** All that is new, after some that was delivered before. */
    public ReceivedRecord delivery() {
        List<Period> batch = List.copyOf(periods.subList(Math.max(0, delivered - random.nextInt(5)), periods.size()));
        delivered = periods.size();
        return Periods.recordOf(name, batch.toArray(Period[]::new));
    }

    /** From the meter, not from the periods. */
    public long meteredJoules() {
        return (long) joules - (long) firstJoules;
    }

    public long joulesBetween(Instant from, Instant to) {
        return periods.stream()
                .filter(period -> !Instant.parse(period.startTime()).isBefore(from)
                        && Instant.parse(period.startTime()).isBefore(to))
                .flatMap(Period::shares)
                .mapToLong(Share::joules)
                .sum();
    }
}
