package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import io.powermon.agent.kube.ApiServer;
import io.powermon.api.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;

/** Many {@link SwarmAgent}s in one process, each with its own node's token and its own connections. One in ten has 8 GPUs. */
final class Swarm implements AutoCloseable {
    static final int WATTS = 250;

    private static final int PR_FUTEX_HASH = 78;
    private static final long PR_FUTEX_HASH_SET_SLOTS = 1;

    private final URI address;
    private final Function<String, List<FleetPods.Running>> podsOn;
    private final Map<String, SwarmAgent> agents = new ConcurrentHashMap<>();
    private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    private final ScheduledExecutorService spooler = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(1);

    /** A node without pods closes no periods. */
    Swarm(URI address, Function<String, List<FleetPods.Running>> podsOn) {
        this.address = address;
        this.podsOn = podsOn;
        enlargeFutexHash();
    }

    /**
     * Recent kernels size a process's futex hash by the number of CPUs. With 15,000 waiting threads, searching it takes
     * half a core. An older kernel refuses the call.
     */
    private static void enlargeFutexHash() {
        NativeLibrary.getInstance("c")
                .getFunction("prctl")
                .invokeInt(new Object[] {PR_FUTEX_HASH, PR_FUTEX_HASH_SET_SLOTS, 32_768L, 0L, 0L});
    }

    /** Does nothing if the node's agent runs already. Its state goes beside its credentials. */
    @SuppressWarnings("FutureReturnValueIgnored") // the benchmark records the energy that arrived
    synchronized void start(String node, Path credentials) throws IOException {
        if (agents.containsKey(node)) {
            return;
        }
        var agent =
                new SwarmAgent(node, new ApiServer(address, credentials), agents.size() % 10 == 0 ? 8 : 0, credentials);
        agents.put(node, agent);
        agent.start();
        sampler.scheduleAtFixedRate(agent::sample, random.nextInt(5000), 5000, TimeUnit.MILLISECONDS);
        spooler.scheduleWithFixedDelay(
                () -> {
                    try {
                        agent.closePeriodIfDue(podsOn.apply(node));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                5,
                60,
                TimeUnit.SECONDS);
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
        return agents.values().stream().allMatch(SwarmAgent::hasReported);
    }

    void restartAll() {
        agents.values().forEach(SwarmAgent::stop);
        agents.values().forEach(SwarmAgent::start);
    }

    @Override
    public void close() {
        sampler.shutdownNow();
        spooler.shutdownNow();
        agents.values().forEach(SwarmAgent::stop);
        eventually(() -> {
            assertThat(spooler.isTerminated()).isTrue();
            assertThat(agents.values()).noneMatch(SwarmAgent::isRunning);
        });
    }
}
