package io.powermon.e2e.bench;

import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.daemon.SamplingLoop;
import io.powermon.agent.host.handles.IpmiPressure;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.kube.ApiServer;
import io.powermon.agent.kube.nodepower.Identity;
import io.powermon.agent.kube.nodepower.Reporter;
import io.powermon.agent.kube.nodepower.SpecListener;
import io.powermon.agent.metrics.AgentMetrics;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.source.catalog.Hardware;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.agent.state.StateStore;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus.IdleBaseline;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.MonotonicClock;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The agent's own loops, on a clock that leaps 5 s ahead as soon as a sample is done. Prints its RSS after each day. */
final class HurriedAgent {
    private static final int SAMPLES_A_DAY = 86_400 / 5;

    private HurriedAgent() {}

    /** The reporter reads the wall clock as it sends a report, and turns to its listener again once that is done. */
    private static final class ReportCount implements InstantSource, SpecListener {
        final Semaphore completed = new Semaphore(0);
        private boolean sending;

        @Override
        public Instant instant() {
            sending = true;
            return Instant.now();
        }

        @Override
        public void onSpec(String nodePowerUid, NodePowerSpec spec) {
            if (sending) {
                sending = false;
                completed.release();
            }
        }

        @Override
        public TopPods topPods() {
            return null;
        }

        @Override
        public String problem() {
            return null;
        }

        @Override
        public IdleBaseline idleBaseline() {
            return null;
        }
    }

    /** The arguments are the API server, the credentials, the host's root and the number of days. */
    public static void main(String[] args) throws Exception {
        var skipped = new AtomicLong();
        MonotonicClock clock = () -> System.nanoTime() + skipped.get();
        var host = new Host(Path.of(args[2]));
        var sampling = new SamplingLoop(
                host,
                new SourceCatalog(Hardware.of(host, null, null), SessionGuard.NONE, clock),
                new StateStore(host.resolve("state"), "n1"),
                new IpmiPressure(host, clock, Runnable::run),
                new GpuHolderLookup(host, Path.of("/var/lib/kubelet"), clock),
                clock,
                InstantSource.system());

        var reports = new ReportCount();
        var reporter =
                new Reporter(new Identity("n1", null, Instant.now(), "bench"), sampling, reports, clock, reports);
        ApiServer api = new ApiServer(URI.create(args[0]), Path.of(args[1]));
        var published = new Semaphore(0);
        ExecutorService threads = Executors.newCachedThreadPool();
        Future<?> loop = threads.submit(() -> {
            sampling.run((state, metered) -> {}, () -> {
                reporter.stateChanged();

                published.release();
            });
            return null;
        });
        Future<?> reporting = threads.submit(() -> {
            reporter.run(api);
            return null;
        });

        long lastExpiry = 0;
        for (int sample = 1;
                sample <= SAMPLES_A_DAY * Integer.parseInt(args[3]) && !loop.isDone() && !reporting.isDone();
                sample++) {
            do {
                published.acquire();
            } while (sampling.state().snapshot().expiresNanos() == lastExpiry);
            lastExpiry = sampling.state().snapshot().expiresNanos();
            if (sample % 2 == 0) {
                reports.completed.tryAcquire(100, TimeUnit.MILLISECONDS);
            }
            AgentMetrics.scrape(sampling.state(), PodSnapshot.NONE, false, "bench", clock.nanos(), Instant.now());
            long nanos = skipped.addAndGet(5_000_000_000L);
            Files.writeString(
                    host.resolve("sys/class/powercap/intel-rapl:0/energy_uj"),
                    "%012d".formatted(nanos / 10 % 262_143_328_850L),
                    StandardOpenOption.WRITE);
            // New settings are what wakes the loop early.
            sampling.apply(SettingsBuilder.builder()
                    .sampleIntervalSeconds(5)
                    .reportIntervalSeconds(11 + sample % 2)
                    .build());
            if (sample % SAMPLES_A_DAY == 0) {
                System.out.println(Files.readAllLines(Path.of("/proc/self/status")).stream()
                        .filter(line -> line.startsWith("VmRSS"))
                        .findFirst()
                        .orElseThrow());
            }
        }
        Runtime.getRuntime().halt(0);
    }
}
