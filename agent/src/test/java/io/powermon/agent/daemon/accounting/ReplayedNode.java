package io.powermon.agent.daemon.accounting;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The agent's meter and attribution, on a node whose readings and CPU times come from recorded series. */
final class ReplayedNode {
    private static final long RAPL_RANGE_MICROJOULES = 262_143_328_850L;

    final EnergyAttributor attributor;
    final List<Snapshot> snapshots = new ArrayList<>();
    private final HostTree host;
    private final MeterRig rig;
    private final Spool spool;
    private final Map<String, Series> coresByPod;
    private double now;

    /** {@code bmcWatts} is null for a node that has only RAPL. Its pods use all the CPU time. */
    ReplayedNode(Path root, int cpus, Series bmcWatts, Series raplWatts, Map<String, Series> coresByPod)
            throws IOException {
        this.coresByPod = coresByPod;
        host = new HostTree(root);
        for (int cpu = 0; cpu < cpus; cpu++) {
            Files.createDirectories(root.resolve("sys/devices/system/cpu/cpu" + cpu));
        }
        coresByPod.keySet().forEach(pod -> host.write("var/log/pods/lab_" + pod + "_" + uidOf(pod) + "/0.log", ""));

        var bmc = new FakeSource("dcmi", PowerSource.Responder.BMC, () -> new Reading.Gauge(bmcWatts.at(now), "dcmi"));
        var rapl = new FakeSource("rapl", PowerSource.Responder.KERNEL, () -> {
            long microjoules = Math.round(raplWatts.integralUntil(now) * 1e6) % RAPL_RANGE_MICROJOULES;
            return new Reading.Counters(List.of(new CounterValue("package-0", microjoules, RAPL_RANGE_MICROJOULES)));
        });
        rig = new MeterRig(bmcWatts == null ? List.of() : List.of(bmc), List.of(rapl));

        Path state = Files.createDirectory(root.resolve("state"));
        var store = new StateStore(state, "n1");
        store.load();
        spool = new Spool(state, "n1", store);
        attributor = new EnergyAttributor(
                host.host(), spool, null, rig.clock, () -> Instant.EPOCH.plusNanos(rig.clock.nanos()));
    }

    /** Samples between two times of the series, and returns the periods that the ledger would get. */
    List<Period> replay(double from, double until, int intervalSeconds, Accounting settings) throws IOException {
        rig.plan = MeterRig.plan(
                rig.plan.sources(Component.Node),
                rig.plan.sources(Component.CpuAndMemory),
                Duration.ofSeconds(intervalSeconds),
                1);
        NodePowerSpec spec = NodePowerSpecBuilder.builder()
                .monitor("all")
                .fleetIntervalSeconds(1)
                .accounting(settings)
                .build();
        for (now = from; now <= until; now += intervalSeconds) {
            writeCgroups();
            Snapshot snapshot = rig.sampleAfter(intervalSeconds);
            snapshots.add(snapshot);
            var state = new AgentState(
                    snapshot, GpuHolderLookup.Result.NONE, new HandleCounts(0, 9, 9), null, null, true, true, false);
            attributor.update(state, rig.meter.state().reported(), spec);
        }
        attributor.finish();
        List<Period> periods = new ArrayList<>();
        while (!spool.isEmpty()) {
            EnergyRecordSpec sent = spool.oldest();
            periods.addAll(sent.periods());
            spool.trim(sent.receipt());
        }
        return periods;
    }

    private void writeCgroups() {
        long allPods = 0;
        for (var pod : coresByPod.entrySet()) {
            long nanos = Math.round(pod.getValue().integralUntil(now) * 1e9);
            host.write("sys/fs/cgroup/cpuacct/kubepods/pod" + uidOf(pod.getKey()) + "/cpuacct.usage", nanos);
            allPods += nanos;
        }
        host.write("sys/fs/cgroup/cpuacct/kubepods/cpuacct.usage", allPods);
        host.write("sys/fs/cgroup/cpuacct/cpuacct.usage", allPods);
    }

    private static UUID uidOf(String pod) {
        return new UUID(0, pod.hashCode());
    }
}
