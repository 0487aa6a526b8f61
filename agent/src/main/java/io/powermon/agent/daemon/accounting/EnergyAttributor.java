package io.powermon.agent.daemon.accounting;

import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AccountingConfig.Correction;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.attribution.NodeObservation;
import io.powermon.agent.attribution.PodMeter;
import io.powermon.agent.attribution.PodRanking;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.ChangeLog;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.spool.AttributionMapper;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus.IdleBaseline;
import io.powermon.api.Scope;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import io.powermon.energy.integration.EnergyCounter;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Divides a node's metered energy among its pods after each sample: for the metrics and the status, and into periods that it spools for the ledger. */
public final class EnergyAttributor {
    private static final long BASELINE_WAIT_NANOS = Duration.ofHours(1).toNanos();
    private static final Logger LOG = LoggerFactory.getLogger(EnergyAttributor.class);

    private final Host host;
    private final Spool spool;
    private final MonotonicClock clock;
    private final @Nullable PodMeter podMeter;
    private final NodeObserver observer;
    private final ChangeLog changes = new ChangeLog(LOG);
    private final long startedNanos;
    private @Nullable PodRanking ranking;
    private boolean opened;
    private boolean wasCaughtUp;
    private AttributionState attribution = new AttributionState();
    private @Nullable AccountingConfig config;
    private @Nullable Machine machine;
    private volatile @Nullable String problem;
    private volatile @Nullable IdleBaseline baseline;
    private volatile @Nullable TopPods topPods;

    /** {@code podMeter} is null with pod metrics off. */
    public EnergyAttributor(
            Host host, Spool spool, @Nullable PodMeter podMeter, MonotonicClock clock, InstantSource wallClock) {
        this.host = host;
        this.spool = spool;
        this.clock = clock;
        this.podMeter = podMeter;
        startedNanos = clock.nanos();
        observer = new NodeObserver(host, clock, wallClock);
    }

    public @Nullable String problem() {
        return problem;
    }

    /** Null unless the node is in a budget, or has accounting or pod metrics on. */
    public @Nullable TopPods topPods() {
        return topPods;
    }

    /** Null while accounting is off, or the node has none. */
    public @Nullable IdleBaseline baseline() {
        return baseline;
    }

    /**
     * Leaves the result in the store, for the sampling loop's next sync. Whatever fails here, live monitoring goes on.
     *
     * @param spec null until the API server has been heard from
     */
    public synchronized void update(AgentState state, EnergyCounter.State metered, @Nullable NodePowerSpec spec) {
        try {
            NodeObservation observed = podMeter == null ? null : updatePodMeter(podMeter, state, metered);
            if (podMeter != null || (spec != null && (spec.inBudget() || spec.accounting() != null))) {
                observed = observed == null ? observer.observe(state, metered) : observed;
                ranking = ranking == null ? new PodRanking() : ranking;
                topPods = ranking.update(observed, state.snapshot(), observer.problem(state));
            } else {
                ranking = null;
                topPods = null;
            }
            if (!opened) {
                Optional<StoredAccounting> saved = spool.open();
                opened = true;
                config = saved.map(AttributionMapper::configOf).orElse(null);
                attribution = saved.map(AttributionMapper::attributionOf).orElseGet(AttributionState::new);
            }
            if (spec != null) {
                configure(spec);
            }
            AccountingConfig current = config;
            if (current != null && (state.caughtUp() || continuesTheBooks(state, metered))) {
                observed = observed == null ? observer.observe(state, metered) : observed;
                List<Period> closed = new ArrayList<>(attribution.update(observed, current));
                // While periods are waiting anyway, one more would bring a job's figure no sooner.
                if (attribution.hasEndedPod() && closed.isEmpty() && spool.isEmpty()) {
                    closed.addAll(attribution.close(current));
                }
                spool.put(ifThereIsRoom(closed, current), current, attribution);
            }
            baseline = current == null ? null : currentBaseline(current);
            spool.moveBacklogToFiles();
            problem = current != null
                    ? currentProblem(current, state)
                    : podMeter != null ? observer.problem(state) : null;
        } catch (IOException e) {
            problem = diskProblem(e.toString());
        } catch (RuntimeException e) {
            LOG.debug("attribution failed", e);
            attribution = new AttributionState();
            if (podMeter != null) {
                podMeter.skip();
            }
            problem = Printable.of("the open period is lost, and attribution started again after " + e, 200);
            topPods = topPods == null ? null : new TopPods(List.of(), problem);
        }
        changes.problem("accounting", problem);
    }

    /**
     * Until it has caught up, the meter's total may jump to what was reported before. New books must not count that jump,
     * and neither must books that have passed the total already.
     */
    private boolean continuesTheBooks(AgentState state, EnergyCounter.State metered) {
        AttributionState.Position position = attribution.position();
        return position != null
                && state.totalsRestored()
                && metered.joules() >= position.metered().joules();
    }

    private NodeObservation updatePodMeter(PodMeter meter, AgentState state, EnergyCounter.State metered) {
        if (state.caughtUp() != wasCaughtUp) {
            wasCaughtUp = state.caughtUp();
            meter.skip(); // the total may have jumped to what was reported before
        }
        NodeObservation observed = observer.observe(state, metered);
        meter.update(observed, state.snapshot().expiresNanos());
        return observed;
    }

    /** Spools the open period of a node that no monitor has any more. */
    public synchronized void finish() throws IOException {
        stop();
        spool.sync();
    }

    private void stop() {
        if (config != null) {
            List<Period> closed = ifThereIsRoom(attribution.close(config), config);
            attribution = new AttributionState();
            config = null;
            spool.put(closed, null, attribution);
        }
    }

    private void configure(NodePowerSpec spec) {
        Accounting settings = spec.accounting();
        if (settings == null || spec.monitor() == null) {
            stop();
            return;
        }
        if (spec.receipt() != null && spool.skipPast(spec.receipt())) {
            attribution = new AttributionState();
        }
        machine = machine == null ? Machine.of(host) : machine;
        Correction correction = spec.settings() == null ? null : Correction.of(spec.settings());
        if (config != null
                && config.correction() != null
                && !config.correction().equals(correction)) {
            attribution.forgetWholeNodeBaseline();
        }
        config = new AccountingConfig(spec.monitor(), settings, machine, correction);
    }

    private List<Period> ifThereIsRoom(List<Period> closed, AccountingConfig current) {
        if (!closed.isEmpty() && (isFull(current) || spool.isLogFull())) {
            attribution.noteLoss();
            return List.of();
        }
        return closed;
    }

    private static String diskProblem(String cause) {
        return Printable.of("cannot use the disk, so energy waits in memory and is then dropped: " + cause, 200);
    }

    private @Nullable IdleBaseline currentBaseline(AccountingConfig current) {
        return attribution
                .scope()
                .flatMap(scope -> attribution.baseline(scope, current))
                .map(idle -> new IdleBaseline(
                        (int) Math.round(idle.watts()),
                        idle.busyShare() == null ? null : (int) Math.round(100 * idle.busyShare())))
                .orElse(null);
    }

    private @Nullable String currentProblem(AccountingConfig current, AgentState state) {
        if (state.checkpointProblem() != null) {
            return diskProblem(state.checkpointProblem());
        } else if (isFull(current)) {
            return "the spool is full, so new energy is dropped until the ledger takes the old";
        }
        String unassigned = observer.problem(state);
        if (unassigned != null) {
            return unassigned;
        }
        return attribution
                .scope()
                .filter(scope -> attribution.baseline(scope, current).isEmpty())
                .flatMap(scope -> whyNoBaseline(scope, current, state.snapshot().gpus()))
                .orElse(null);
    }

    private Optional<String> whyNoBaseline(Scope scope, AccountingConfig current, GpuSnapshot gpus) {
        String remedy = ", so all its energy counts as active; set the monitor's spec.accounting."
                + (scope == Scope.Node ? "idleWatts" : "idleCpuAndMemoryWatts");
        if (gpus.isPartial() || (current.machine().gpus() && attribution.gpus() == null)) {
            return Optional.of("idle power is not learned on a node with GPUs that are not measured" + remedy);
        } else if (clock.nanos() - startedNanos <= BASELINE_WAIT_NANOS) {
            return Optional.empty();
        } else if (scope == Scope.Node && current.settings().idleWatts() != null) {
            return Optional.of(
                    "its GPUs alone have always drawn more than spec.accounting.idleWatts, so all its energy counts as active until they are idle once");
        }
        return Optional.of("the node has never been quiet and steady for a minute" + remedy);
    }

    private boolean isFull(AccountingConfig current) {
        return spool.bytes() >= (long) current.settings().spoolMebibytes() << 20;
    }
}
