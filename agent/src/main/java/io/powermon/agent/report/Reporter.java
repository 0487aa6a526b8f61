package io.powermon.agent.report;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.ChangeLog;
import io.powermon.agent.daemon.SamplingLoop;
import io.powermon.agent.daemon.Signal;
import io.powermon.agent.source.MonotonicClock;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.TolerantReading;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the NodePower's spec and writes its status, through any outage of the API server. */
public final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
    private static final long IDLE_NANOS = Duration.ofSeconds(30).toNanos();

    private final Identity identity;
    private final SamplingLoop sampling;
    private final MonotonicClock clock;
    private final InstantSource wallClock;
    private final Signal wake = new Signal();
    private final ChangeLog changes = new ChangeLog(LOG);
    private final ReportSchedule schedule = new ReportSchedule(new Random());
    private @Nullable StatusWriter writer;
    private @Nullable List<Object> reportedNews;
    private volatile boolean hasReported;

    public Reporter(Identity identity, SamplingLoop sampling, MonotonicClock clock, InstantSource wallClock) {
        this.identity = identity;
        this.sampling = sampling;
        this.clock = clock;
        this.wallClock = wallClock;
    }

    /** A client that never retries by itself, since its retries have no jitter. */
    public static KubernetesClient newClient() {
        Config config = new ConfigBuilder(Config.autoConfigure(null))
                .withRequestRetryBackoffLimit(0)
                .withWatchReconnectLimit(0)
                .withUserAgent("powermon-agent")
                .build();
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(TolerantReading.serialization())
                .build();
    }

    public void stateChanged() {
        wake.raise();
    }

    /** Stays true through later outages. */
    public boolean hasReported() {
        return hasReported;
    }

    public void run(KubernetesClient client) throws InterruptedException {
        var link = new NodePowerLink(client, identity.node(), wake::raise);
        while (true) {
            try {
                link.connect();
                while (link.isConnected()) {
                    wake.await(step(link));
                }
            } catch (KubernetesClientException e) {
                rethrowIfFatal(e);
                changes.problem(
                        "API server",
                        e.getStatus() != null ? e.getStatus().getMessage() : e.getMessage() + " " + rootCause(e));
            }
            NodePower last = link.latest();
            TimeUnit.NANOSECONDS.sleep(schedule.failed(last == null ? null : last.getSpec()));
        }
    }

    /** Does what is due, and returns how long to wait. */
    private long step(NodePowerLink link) {
        NodePower object = link.latest();
        NodePowerSpec spec = object == null ? null : object.getSpec();
        if (object == null || spec == null || spec.monitor() == null || spec.settings() == null) {
            String unreadable = object == null ? null : object.unreadableSpec().orElse(null);
            changes.problem(
                    "settings",
                    unreadable != null
                            ? "cannot read the NodePower's spec: " + unreadable
                            : "the operator has not assigned this node to a monitor");
            return IDLE_NANOS;
        }
        changes.problem("settings", null);
        sampling.apply(spec.settings());

        // A state exists only once the lock is held, so the previous agent has sent its last report by now.
        AgentState state = sampling.state();
        if (state == null) {
            return IDLE_NANOS;
        }
        if (writer == null) {
            NodePowerStatus earlier = object.getStatus();
            writer = new StatusWriter(identity, earlier);
            sampling.catchUpWith(
                    StatusWriter.totalsIn(earlier), Api.instant(earlier == null ? null : earlier.reportTime()));
        }
        // If sampling is stuck, silence makes the node Stale. Repeating its last numbers would not.
        if (!state.caughtUp() || clock.nanos() - state.snapshot().expiresNanos() > 0) {
            return IDLE_NANOS;
        }
        long remaining =
                schedule.remaining(spec, reportedNews != null && !reportedNews.equals(state.news()), clock.nanos());
        if (remaining > 0) {
            return remaining;
        }
        link.apply(writer.next(state, spec, wallClock.instant()));
        schedule.sent(clock.nanos());
        reportedNews = state.news();
        hasReported = true;
        changes.problem("API server", null);
        return 0;
    }

    /** The JDK's HTTP client does not recover from a lack of memory or threads, and only fails from then on. */
    private static void rethrowIfFatal(KubernetesClientException e) {
        Throwable cause = rootCause(e);
        if (cause instanceof VirtualMachineError
                || String.valueOf(cause.getMessage()).contains("selector manager closed")) {
            throw e;
        }
    }

    private static Throwable rootCause(Throwable e) {
        return e.getCause() == null ? e : rootCause(e.getCause());
    }
}
