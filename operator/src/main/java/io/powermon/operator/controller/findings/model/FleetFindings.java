package io.powermon.operator.controller.findings.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.Condition;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.findings.model.Finding.Kind;
import io.powermon.operator.controller.findings.model.Finding.Topic;
import io.powermon.operator.controller.monitor.model.MonitorConditions;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers all that keeps the fleet's figures from being whole: the nodes' problems, and the statuses' conditions. */
public final class FleetFindings {
    /** As for the alert PowermonStatusOld. */
    private static final Duration OLD_STATUS = Duration.ofMinutes(3);

    private static final String FOR_A_BUDGET =
            "For a budget, read its BMC or its rack's PDUs with a PowerMeter, or annotate it with "
                    + Api.ASSUMED_WATTS_ANNOTATION + "=WATTS, the most that it draws";
    private static final String LOWER_BOUND =
            "only a lower bound of its power is known; mend its nodes' and PDUs' readings, or annotate each node that has none with "
                    + Api.ASSUMED_WATTS_ANNOTATION + "=WATTS";

    private final List<NodeState> nodes;
    private final List<PowerMonitor> monitors;
    private final List<PowerBudget> budgets;
    private final List<NodeFindings> ofMonitors;
    private final List<NodeProblem> notWhole;
    private final Instant now;

    public FleetFindings(
            List<NodeState> nodes,
            List<PowerMonitor> monitors,
            List<PowerBudget> budgets,
            Function<PowerMonitor, NodeFindings> ofMonitor,
            Instant now) {
        this.nodes = nodes;
        this.monitors = monitors;
        this.budgets = budgets;
        this.now = now;
        ofMonitors = monitors.stream().map(ofMonitor).toList();
        notWhole = nodes.stream().flatMap(node -> whyNotWhole(node).stream()).toList();
    }

    /** These are no problem to a monitor. */
    private static Optional<NodeProblem> whyNotWhole(NodeState node) {
        NodePowerStatus report = node.report();
        if (node.monitor() == null) {
            return Optional.of(new NodeProblem(
                    node.name(),
                    "Unmonitored",
                    "it has no PowerMonitor; select it with one, if it runs Linux and should be measured. "
                            + FOR_A_BUDGET));
        } else if (node.readingState() == ReadingState.CPU_AND_MEMORY && report != null) {
            return Optional.of(new NodeProblem(
                    node.name(),
                    "CpuAndMemoryOnly",
                    requireNonNullElse(report.reason(), "CPU and memory only") + ". " + FOR_A_BUDGET));
        }
        return Optional.empty();
    }

    /** Of each node that has a problem. */
    public Map<String, NodeProblem> worstByNode() {
        Map<String, NodeProblem> byNode = new HashMap<>();
        Stream.concat(ofMonitors.stream().flatMap(found -> found.worst(Integer.MAX_VALUE).stream()), notWhole.stream())
                .forEach(problem -> byNode.putIfAbsent(problem.node(), problem));
        return byNode;
    }

    /** A node is in one finding for each of its problems. */
    public List<Finding> byCause() {
        var causes = new Causes(names());
        Set<NodeProblem> added = new HashSet<>();
        addNodes(causes, Topic.READINGS, notWhole.stream(), added);
        for (NodeFindings found : ofMonitors) {
            // First, since it repeats a problem of the other lists where that is why the node has no reading.
            addNodes(causes, Topic.READINGS, found.unmeasured().stream(), added);
            addNodes(
                    causes,
                    Topic.AGENTS,
                    Stream.of(found.stuckPods(), found.startingPods(), found.drift(), found.pressure())
                            .flatMap(List::stream),
                    added);
            addNodes(causes, Topic.DOUBTS, Stream.concat(found.impossible().stream(), found.doubts().stream()), added);
            addNodes(causes, Topic.ACCOUNTING, found.accounting().stream(), added);
        }
        monitors.forEach(monitor -> addMonitor(causes, monitor));
        budgets.forEach(budget -> addBudget(causes, budget));
        return causes.findings();
    }

    private Set<String> names() {
        Set<String> names = new HashSet<>();
        for (NodeState node : nodes) {
            names.add(node.name());
            if (node.pod() != null) {
                names.add(node.pod().getMetadata().getName());
            }
        }
        return names;
    }

    private static void addNodes(Causes causes, Topic topic, Stream<NodeProblem> problems, Set<NodeProblem> added) {
        problems.filter(added::add)
                .forEach(problem -> causes.add(topic, Kind.NODE, problem.node(), problem.reason(), problem.message()));
    }

    private void addMonitor(Causes causes, PowerMonitor monitor) {
        String name = monitor.getMetadata().getName();
        PowerMonitorStatus status = monitor.getStatus();
        addIfOld(causes, Topic.AGENTS, Kind.MONITOR, name, status == null ? null : status.updateTime());
        if (status == null) {
            return;
        }
        for (Condition condition : status.conditions()) {
            // Most only sum up problems of nodes.
            if (MonitorConditions.isFault(condition)
                    && !causes.hasOfNodes(condition.reason(), NodeFindings.messageIn(condition.message()))) {
                Topic topic = MonitorConditions.isOfAccounting(condition) ? Topic.ACCOUNTING : Topic.AGENTS;
                causes.add(topic, Kind.MONITOR, name, condition.reason(), condition.message());
            }
        }
    }

    private void addBudget(Causes causes, PowerBudget budget) {
        String name = budget.getMetadata().getName();
        PowerBudgetStatus status = budget.getStatus();
        addIfOld(causes, Topic.BUDGETS, Kind.BUDGET, name, status == null ? null : status.updateTime());
        if (status == null) {
            return;
        }
        for (Condition fault : BudgetStatusBuilder.faultsIn(status)) {
            if (fault.reason().equals(BudgetStatusBuilder.MISSING_READINGS)) {
                unknownGroups(status)
                        .forEach(group ->
                                causes.add(Topic.BUDGETS, Kind.GROUP, name + "/" + group, fault.reason(), LOWER_BOUND));
            } else {
                causes.add(Topic.BUDGETS, Kind.BUDGET, name, fault.reason(), fault.message());
            }
        }
        if (status.unlabelledNodes() > 0 && status.groupCount() > 0 && budget.getSpec() != null) {
            causes.add(
                    Topic.BUDGETS,
                    Kind.BUDGET,
                    name,
                    "UnlabelledNodes",
                    BudgetMessages.unlabelledNodes(status.unlabelledNodes(), budget.getSpec())
                            + ", and count in no group; label them, or narrow the budget's selector");
        }
    }

    /** A lower bound that is over the limit does judge its group. The status has only the state of an unlisted group. */
    private static List<String> unknownGroups(PowerBudgetStatus status) {
        return Stream.concat(
                        status.groups().stream()
                                .filter(group ->
                                        group.hasOnlyLowerBound() && group.state() != PowerBudgetStatus.State.Over)
                                .map(PowerBudgetStatus.Group::name),
                        status.unlistedGroups().stream()
                                .filter(group -> group.state() == PowerBudgetStatus.State.Unknown)
                                .map(PowerBudgetStatus.UnlistedGroup::name))
                .toList();
    }

    private void addIfOld(Causes causes, Topic topic, Kind kind, String name, @Nullable String updateTime) {
        if (Api.instant(updateTime).filter(now.minus(OLD_STATUS)::isBefore).isEmpty()) {
            causes.add(
                    topic,
                    kind,
                    name,
                    "StatusOld",
                    "the operator has not confirmed its status in the last %d minutes; if that lasts, see the operator's log"
                            .formatted(OLD_STATUS.toMinutes()));
        }
    }
}
