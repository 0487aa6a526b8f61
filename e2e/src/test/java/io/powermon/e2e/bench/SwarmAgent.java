package io.powermon.e2e.bench;

import static java.util.stream.Collectors.toMap;

import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.daemon.Sampling;
import io.powermon.agent.daemon.accounting.EnergyAttributor;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.kube.ApiServer;
import io.powermon.agent.kube.energyrecord.EnergyRecordPublisher;
import io.powermon.agent.kube.nodepower.Identity;
import io.powermon.agent.kube.nodepower.Reporter;
import io.powermon.agent.kube.nodepower.SpecListener;
import io.powermon.agent.sampling.MeasuredEnergy;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Scope;
import io.powermon.api.Settings;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceState;
import io.powermon.ledger.testing.Periods;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The real {@link Reporter} and {@link EnergyRecordPublisher} of one node, over made-up samples and periods. */
final class SwarmAgent implements Sampling {
    volatile int watts = Swarm.WATTS;
    volatile Settings settings;

    private final String node;
    private final ApiServer api;
    private final int gpus;
    private final Path stateFolder;
    private final Spool spool;
    private MeasuredEnergy measured = new MeasuredEnergy(0, 0);
    private long sampledNanos = System.nanoTime();
    private final List<Thread> threads = new ArrayList<>();
    private volatile AgentState state;
    private volatile Reporter reporter;
    private Instant spooledUntil = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    private interface Task {
        void run(ApiServer api) throws InterruptedException;
    }

    SwarmAgent(String node, ApiServer api, int gpus, Path stateFolder) {
        this.node = node;
        this.api = api;
        this.gpus = gpus;
        this.stateFolder = stateFolder;
        spool = new Spool(stateFolder, node, new StateStore(stateFolder, node));
    }

    void start() {
        var attributor = new EnergyAttributor(
                new Host(Path.of("/nonexistent")), spool, null, MonotonicClock.SYSTEM, InstantSource.system());
        var publisher = new EnergyRecordPublisher(node, attributor, spool, MonotonicClock.SYSTEM);
        reporter = new Reporter(
                new Identity(node, UUID.randomUUID().toString(), Instant.now(), "bench"),
                this,
                withPods(publisher),
                MonotonicClock.SYSTEM,
                InstantSource.system());
        run(reporter::run);
        run(publisher::run);
    }

    /** A full list of pods, with names of a usual length, once the operator asks for it. */
    private SpecListener withPods(EnergyRecordPublisher publisher) {
        return new SpecListener() {
            @Override
            public void onSpec(String uid, NodePowerSpec spec) {
                publisher.onSpec(uid, spec);
            }

            @Override
            public String problem() {
                return publisher.problem();
            }

            @Override
            public NodePowerStatus.IdleBaseline idleBaseline() {
                return null;
            }

            @Override
            public TopPods topPods() {
                NodePowerSpec spec = publisher.spec();
                return !spec.inBudget() && spec.accounting() == null
                        ? null
                        : new TopPods(
                                IntStream.range(0, NodePowerStatus.MAX_TOP_PODS)
                                        .mapToObj(i -> new TopPods.PodWatts(
                                                "research-team-" + i,
                                                "training-run-7d9f8b6c5d-" + node + "-" + i,
                                                Math.max(1, watts >> (i + 1))))
                                        .toList(),
                                null);
            }
        };
    }

    private void run(Task task) {
        var thread = new Thread(
                null,
                () -> {
                    try {
                        task.run(api);
                    } catch (InterruptedException stopped) {
                        // The reporter has closed its watch.
                    }
                },
                node,
                256 * 1024);
        threads.add(thread);
        thread.start();
    }

    void stop() {
        threads.forEach(Thread::interrupt);
    }

    boolean isRunning() {
        return threads.stream().anyMatch(Thread::isAlive);
    }

    boolean hasReported() {
        return reporter.hasReported();
    }

    void sample() {
        long now = System.nanoTime();
        var power = new MeasuredPower("dcmi", Component.Node, watts, watts, now, false);
        List<SourceReport> sources = new ArrayList<>(List.of(new SourceReport(
                "dcmi", SourceState.Working, "DCMI Get Power Reading", (double) watts, Set.of(), 0, now)));
        Stream.of("xcc", "sensors", "dcmi-enhanced", "acpi", "rapl", "msr", "amd-energy", "grace")
                .forEach(name -> sources.add(
                        new SourceReport(name, SourceState.Standby, "dcmi comes first", null, Set.of(), 0, null)));
        measured = new MeasuredEnergy(
                measured.joules() + watts * (now - sampledNanos) / 1e9,
                measured.seconds() + (now - sampledNanos) / 1e9);
        sampledNanos = now;
        var total = new Total(now / 1e9 * Swarm.WATTS, 0);
        var snapshot = new Snapshot(
                power,
                (double) watts,
                Map.of(Component.Node, power),
                sources,
                new Totals(Map.of(Component.Node, total, Component.CpuAndMemory, total), total, Map.of()),
                measured,
                Map.of(),
                new GpuSnapshot(
                        IntStream.range(0, gpus)
                                .mapToObj(gpu -> new GpuReport(
                                        "GPU-" + new UUID(node.hashCode(), gpu),
                                        SourceState.Working,
                                        "",
                                        10.0,
                                        700.0,
                                        now / 1e11,
                                        0.5,
                                        true,
                                        List.of(),
                                        new EnergyCounter.State(now / 1e8, 0, now)))
                                .toList(),
                        null),
                now + 60_000_000_000L);
        state = new AgentState(
                snapshot, GpuHolderLookup.Result.NONE, new HandleCounts(0, 30, 30), null, null, true, true, false);
        reporter.stateChanged();
    }

    /** At the end of a quarter hour, and whenever the spool is empty, as on a node where pods end all the time. Each pod draws 5 W. */
    void closePeriodIfDue(List<FleetPods.Running> running) throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant quarterEnd = Periods.quarterOf(spooledUntil).plus(EnergyRecordSpec.QUARTER);
        Instant end = now.isBefore(quarterEnd) ? now : quarterEnd;
        long seconds = Duration.between(spooledUntil, end).toSeconds();
        if (running.isEmpty() || seconds == 0 || (now.isBefore(quarterEnd) && !spool.isEmpty())) {
            return;
        }
        List<PodShare> pods = running.stream()
                .map(pod -> new PodShare(
                        pod.uid(), pod.namespace(), pod.name(), new Share(3 * seconds, 2 * seconds), false, false))
                .toList();
        var period = new Period(
                0,
                spooledUntil.toString(),
                end.toString(),
                1000 * seconds,
                "all",
                Scope.Node,
                false,
                null,
                false,
                Share.NONE,
                Share.NONE,
                pods);
        Map<String, GpuShare> ofGpus =
                pods.stream().limit(gpus).collect(toMap(PodShare::uid, pod -> new GpuShare(seconds, 0, 0, false)));
        spool.put(
                List.of(gpus == 0 ? period : Periods.withGpus(period, GpuCoverage.Complete, GpuShare.NONE, ofGpus)),
                null,
                new AttributionState());
        spool.moveBacklogToFiles();
        Files.createDirectories(stateFolder);
        spool.sync();
        spooledUntil = end;
    }

    @Override
    public void apply(Settings latest) {
        settings = latest;
    }

    @Override
    public void acceptMeterReading(MeterReading reading, boolean seenArriving) {}

    @Override
    public void catchUpWith(Totals totals, Optional<Instant> reportTime) {}

    @Override
    public AgentState state() {
        return state;
    }
}
