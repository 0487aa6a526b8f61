package io.powermon.operator.controller.node.model;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.PodProblem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator knows of one node: its monitor, its agent's pod, its last report, and the figures that can be taken
 * from that. It is immutable and is replaced only when the node changes, so the figures are worked out once and not in
 * every pass.
 */
public final class NodeState {
    private final Node node;
    private final @Nullable PowerMonitor monitor;
    private final @Nullable NodePower power;
    private final @Nullable Pod pod;
    private final ReadingState readingState;
    private final @Nullable String writeProblem;
    private final @Nullable String hostCountedAt;

    private final String name;
    private final NodePowerSpec spec;
    private final int reportIntervalSeconds;
    private final int restarts;
    private final NodeMeter meter;
    private final NodeGpus gpus;
    private final NodeDraw draw;
    private final NodeHandles handles;
    private final NodeEnergy energy;
    private final NodePods pods;
    private final @Nullable BudgetTaint taint;
    private final Instant reportTime;
    private final Optional<AssumedWatts> assumedWatts;
    private final Optional<String> impossibleFigure;
    private final boolean healthy;

    /** {@code agentState} is what the agent's report alone tells. */
    public NodeState(
            Node node,
            @Nullable PowerMonitor monitor,
            @Nullable NodePower power,
            @Nullable Pod pod,
            ReadingState agentState,
            Freshness.ReportAge meterAge,
            @Nullable String writeProblem,
            @Nullable String hostCountedAt,
            Instant now,
            Duration reportAge) {
        this.node = node;
        this.monitor = monitor;
        this.power = power;
        this.pod = pod;
        this.writeProblem = writeProblem;
        this.hostCountedAt = hostCountedAt;

        name = node.getMetadata().getName();
        spec = specOf(power);
        reportIntervalSeconds = spec.reportIntervalSeconds();
        restarts = spec.restarts() == null ? 0 : spec.restarts().count();
        assumedWatts = AssumedWatts.of(node);
        taint = BudgetTaint.on(node);
        reportTime = now.minus(reportAge);
        meter = NodeMeter.of(power, meterAge);
        MeterReading reading = meter.reading();
        readingState = reading == null || monitor == null ? agentState : agentState.withMeter(reading, meterAge);

        NodePowerStatus report = power == null || hostCountedAt != null ? null : power.getStatus();
        boolean fresh = readingState.isReporting();
        energy = power == null || report == null ? NodeEnergy.NONE : NodeEnergy.of(power, report, fresh, now);
        impossibleFigure =
                report == null ? Optional.empty() : ReportCheck.impossibleFigure(report, energy.impossible());
        if (fresh && report != null) {
            gpus = NodeGpus.of(report);
            handles = NodeHandles.of(report, spec.settings());
            draw = NodeDraw.ofAgent(readingState, report, gpus);
            healthy = readingState.hasReading() && !ReportCheck.hasWarning(report) && !hasProblem();
        } else {
            gpus = NodeGpus.NONE;
            handles = NodeHandles.NONE;
            draw = readingState.isFromMeter() && reading != null
                    ? NodeDraw.ofMeter(readingState, reading, spec)
                    : NodeDraw.UNKNOWN;
            healthy = false;
        }
        pods = hostCountedAt == null
                ? NodePods.of(readingState, report, spec, draw)
                : new NodePods(List.of(), "it shares its host with node " + hostCountedAt);
    }

    private boolean hasProblem() {
        return meter.disputes()
                || gpus.problem().isPresent()
                || !handles.areHealthy()
                || energy.accountingProblem().isPresent()
                || impossibleFigure.isPresent()
                || pod == null
                || PodProblem.of(pod, Optional.empty())
                        .filter(problem -> !problem.temporary())
                        .isPresent();
    }

    public static NodePowerSpec specOf(@Nullable NodePower power) {
        return power == null || power.getSpec() == null ? NodePowerSpec.UNASSIGNED : power.getSpec();
    }

    public String name() {
        return name;
    }

    public Node resource() {
        return node;
    }

    public Map<String, String> labels() {
        return node.getMetadata().getLabels();
    }

    /** Null if none selects it. Its status may be out of date. */
    public @Nullable PowerMonitor monitor() {
        return monitor;
    }

    /** The monitor whose agent the node should run. Null also if another node measures its host. */
    public @Nullable PowerMonitor agentsMonitor() {
        return hostCountedAt == null ? monitor : null;
    }

    /** The node that measures this one's host, if they share one. */
    public @Nullable String hostCountedAt() {
        return hostCountedAt;
    }

    public Optional<String> sharedHostReason() {
        return Optional.ofNullable(hostCountedAt)
                .map(other ->
                        "it has the boot id of node " + other + ", so they share a host, which is counted once, there");
    }

    public @Nullable NodePower nodePower() {
        return power;
    }

    public NodePowerSpec spec() {
        return spec;
    }

    public @Nullable NodePowerStatus report() {
        return power == null ? null : power.getStatus();
    }

    public NodeMeter meter() {
        return meter;
    }

    /** Its monitor's agent pod. */
    public @Nullable Pod pod() {
        return pod;
    }

    public ReadingState readingState() {
        return readingState;
    }

    /** Why the operator's last write for this node was refused. */
    public @Nullable String writeProblem() {
        return writeProblem;
    }

    int reportIntervalSeconds() {
        return reportIntervalSeconds;
    }

    /** Zero without a fresh reading, for sums. */
    public int watts() {
        return draw.watts();
    }

    public NodeGpus gpus() {
        return gpus;
    }

    public NodePods pods() {
        return pods;
    }

    /** When its agent's last report arrived, on the operator's clock. */
    public Instant reportTime() {
        return reportTime;
    }

    public @Nullable BudgetTaint taint() {
        return taint;
    }

    /** The least that it is known to draw. Zero if nothing tells. */
    public int leastWatts() {
        return draw.leastWatts();
    }

    /** Empty if the Node lacks the annotation. */
    public Optional<AssumedWatts> assumedWatts() {
        return assumedWatts;
    }

    /** A figure in its report that cannot be true, and is in no sum. */
    public Optional<String> impossibleFigure() {
        return impossibleFigure;
    }

    /** A frozen sensor, or one that reads below the node's own CPUs, must not look like a saving. */
    public boolean hasReliableWholeNodeReading() {
        return draw.reliable();
    }

    public NodeHandles handles() {
        return handles;
    }

    public Optional<String> accountingProblem() {
        return energy.accountingProblem();
    }

    /** It is measured, and nothing is wrong with its readings, its handles, its pod or its disk. */
    public boolean isHealthy() {
        return healthy;
    }

    /** Its kubelet is silent, or says that it cannot run pods. */
    public boolean isNotReady() {
        return resource().getStatus() != null
                && resource().getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && !"True".equals(condition.getStatus()));
    }

    public int restarts() {
        return restarts;
    }

    /** Since it joined its present monitor. A stale node's energy still counts. */
    public long joulesSinceJoining() {
        return energy.joulesSinceJoining();
    }
}
