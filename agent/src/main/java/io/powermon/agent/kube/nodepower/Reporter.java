package io.powermon.agent.kube.nodepower;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.ChangeLog;
import io.powermon.agent.daemon.Sampling;
import io.powermon.agent.daemon.Signal;
import io.powermon.agent.kube.ApiServer;
import io.powermon.api.Api;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.energy.MonotonicClock;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the NodePower's spec and writes its status, through any outage of the API server. */
public final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
    private static final long IDLE_NANOS = Duration.ofSeconds(30).toNanos();
    private static final long REWATCH_NANOS = Duration.ofSeconds(1).toNanos();

    private final Identity identity;
    private final Sampling sampling;
    private final SpecListener accounting;
    private final MonotonicClock clock;
    private final InstantSource wallClock;
    private final Signal wake = new Signal();
    private final ChangeLog changes = new ChangeLog(LOG);
    private final ReportSchedule schedule = new ReportSchedule(new Random());
    private @Nullable NodeStatusBuilder statusBuilder;
    private @Nullable Long watchDueNanos;
    private volatile @Nullable AgentState reported;

    public Reporter(
            Identity identity,
            Sampling sampling,
            SpecListener accounting,
            MonotonicClock clock,
            InstantSource wallClock) {
        this.identity = identity;
        this.sampling = sampling;
        this.accounting = accounting;
        this.clock = clock;
        this.wallClock = wallClock;
    }

    public void stateChanged() {
        wake.raise();
    }

    /** Stays true through later outages. */
    public boolean hasReported() {
        return reported != null;
    }

    public void run(ApiServer api) throws InterruptedException {
        var client = new NodePowerClient(api, identity.node(), wake::raise, sampling::acceptMeterReading);
        watchDueNanos = clock.nanos();
        try {
            while (true) {
                try {
                    wake.await(Math.min(keepWatching(client), report(client)));
                } catch (IOException e) {
                    changes.problem("API server", String.valueOf(e.getMessage()));
                    // The watch's connection has probably died too.
                    client.close();
                    TimeUnit.NANOSECONDS.sleep(schedule.failed(client.observed().spec()));
                    watchDueNanos = clock.nanos();
                }
            }
        } finally {
            client.close();
        }
    }

    /** Returns how long until it needs to be called again. */
    private long keepWatching(NodePowerClient client) throws IOException {
        if (client.isWatching()) {
            return IDLE_NANOS;
        }
        if (watchDueNanos == null) {
            // An API server that restarts ends every agent's watch at once.
            watchDueNanos = clock.nanos()
                    + REWATCH_NANOS
                    + schedule.spread(client.observed().spec());
        }
        long remaining = watchDueNanos - clock.nanos();
        if (remaining <= 0) {
            if (client.watch()) {
                schedule.makeFirstDue(clock.nanos());
            }
            watchDueNanos = null;
        }
        return remaining;
    }

    /** Reports if it is time, and returns how long until it needs to be called again. */
    private long report(NodePowerClient client) throws IOException {
        NodePowerClient.ObservedSpec observed = client.observed();
        NodePowerSpec spec = observed.spec();
        if (spec != null) {
            accounting.onSpec(observed.uid(), spec);
        }
        if (spec == null || spec.monitor() == null || spec.settings() == null) {
            changes.problem("settings", observed.problem());
            return IDLE_NANOS;
        }
        changes.problem("settings", null);
        sampling.apply(spec.settings());

        // A state exists only once the lock is held, so the previous agent has sent its last report by now.
        AgentState state = sampling.state();
        if (state == null) {
            return IDLE_NANOS;
        }
        long remaining = schedule.remaining(
                spec, reported == null ? ReportTrigger.NONE : ReportTrigger.since(reported, state), clock.nanos());
        if (remaining > 0) {
            return remaining;
        }
        if (statusBuilder == null) {
            NodePowerStatus earlier = client.lastReport();
            statusBuilder = new NodeStatusBuilder(identity, earlier);
            sampling.catchUpWith(NodeStatusBuilder.totalsIn(earlier), Api.instant(earlier.reportTime()));
        }
        // If sampling is stuck, silence makes the node Stale. Repeating its last numbers would not.
        if (!state.caughtUp() || clock.nanos() - state.snapshot().expiresNanos() > 0) {
            return IDLE_NANOS;
        }
        statusBuilder.skipPast(client.listedSequence());
        client.apply(statusBuilder.next(
                state,
                spec,
                accounting.problem(),
                accounting.idleBaseline(),
                accounting.topPods(),
                wallClock.instant()));
        schedule.sent(spec, clock.nanos());
        reported = state;
        changes.problem("API server", null);
        return 0;
    }
}
