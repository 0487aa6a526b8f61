package io.powermon.e2e.bench;

import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.Sampling;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.kube.ApiServer;
import io.powermon.agent.kube.nodepower.Identity;
import io.powermon.agent.kube.nodepower.Reporter;
import io.powermon.agent.kube.nodepower.SpecListener;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.sampling.Totals;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.Settings;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Many agents in one process. Each is the real {@link Reporter}, with its own node's token and its own watch, over
 * made-up samples. Fifty share one HTTP client, which keeps the process within its limit of descriptors.
 */
final class Swarm implements AutoCloseable {
    static final int WATTS = 250;

    private static final int AGENTS_PER_CLIENT = 50;

    private final URI address;
    private final Map<String, Agent> agents = new ConcurrentHashMap<>();
    private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(1);
    private HttpClient shared;

    Swarm(URI address) {
        this.address = address;
    }

    private static final class Agent implements Sampling, SpecListener {
        final String node;
        final ApiServer api;
        volatile int watts = WATTS;
        volatile AgentState state;
        volatile Settings settings;
        volatile Reporter reporter;
        Thread thread;

        Agent(String node, ApiServer api) {
            this.node = node;
            this.api = api;
        }

        void start() {
            reporter = new Reporter(
                    new Identity(node, UUID.randomUUID().toString(), Instant.now(), "bench"),
                    this,
                    this,
                    MonotonicClock.SYSTEM,
                    InstantSource.system());
            thread = new Thread(
                    null,
                    () -> {
                        try {
                            reporter.run(api);
                        } catch (InterruptedException stopped) {
                            // The reporter has closed its watch.
                        }
                    },
                    node,
                    256 * 1024);
            thread.start();
        }

        void sample() {
            long now = System.nanoTime();
            var power = new MeasuredPower("dcmi", Component.Node, watts, watts, now, false);
            List<SourceReport> sources = new ArrayList<>(List.of(new SourceReport(
                    "dcmi", SourceState.Working, "DCMI Get Power Reading", (double) watts, Set.of(), 0, now)));
            Stream.of("xcc", "sensors", "dcmi-enhanced", "acpi", "rapl", "msr", "amd-energy", "grace")
                    .forEach(name -> sources.add(
                            new SourceReport(name, SourceState.Standby, "dcmi comes first", null, Set.of(), 0, null)));
            var total = new Total(now / 1e9 * WATTS, 0);
            var snapshot = new Snapshot(
                    power,
                    (double) watts,
                    Map.of(Component.Node, power),
                    sources,
                    new Totals(Map.of(Component.Node, total, Component.CpuAndMemory, total), total, Map.of()), Map.of(), GpuSnapshot.NONE,
                    now + 60_000_000_000L);
            state = new AgentState(snapshot, GpuHolderLookup.Result.NONE, new HandleCounts(0, 30, 30), null, null, true, true, false);
            reporter.stateChanged();
        }

        @Override
        public void apply(Settings latest) {
            settings = latest;
        }

        @Override
        public void catchUpWith(Totals totals, Optional<Instant> reportTime) {}

        @Override
        public void onSpec(String nodePowerUid, NodePowerSpec spec) {}

        @Override
        public String problem() {
            return null;
        }

        @Override
        public AgentState state() {
            return state;
        }
    }

    /** Does nothing if the node's agent runs already. */
    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void start(String node, Path credentials) throws IOException {
        if (agents.containsKey(node)) {
            return;
        }
        if (agents.size() % AGENTS_PER_CLIENT == 0) {
            shared = ApiServer.at(address, credentials).http();
        }
        var agent = new Agent(node, new ApiServer(shared, address, credentials.resolve("token")));
        agents.put(node, agent);
        agent.start();
        sampler.scheduleAtFixedRate(agent::sample, random.nextInt(5000), 5000, TimeUnit.MILLISECONDS);
    }

    /** Shows from the node's next sample. */
    void setWatts(String node, int watts) {
        agents.get(node).watts = watts;
    }

    long totalWatts() {
        return agents.values().stream().mapToLong(agent -> agent.watts).sum();
    }

    long countWith(Predicate<Settings> settings) {
        return agents.values().stream()
                .filter(agent -> agent.settings != null && settings.test(agent.settings))
                .count();
    }

    boolean allHaveReported() {
        return agents.values().stream().allMatch(agent -> agent.reporter.hasReported());
    }

    void restartAll() {
        agents.values().forEach(agent -> agent.thread.interrupt());
        agents.values().forEach(Agent::start);
    }

    @Override
    public void close() {
        sampler.shutdownNow();
        agents.values().forEach(agent -> agent.thread.interrupt());
    }
}
