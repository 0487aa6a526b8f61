package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.NodePowerStatus.SourceState;
import io.powermon.api.PowerMonitor;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.operator.controller.budget.model.LargestPods;
import io.powermon.operator.controller.node.model.NodeGpus;
import io.powermon.operator.controller.node.model.NodePods;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node as it is now. Its agent's sources, pods, GPUs and handles are shown only while it reports.
 *
 * @param row null if the cluster has no such node
 * @param podsNote how old its pods' figures are, and what they leave out
 */
public record NodeView(
        @Nullable NodeRow row,
        List<Card> cards,
        List<Device> sources,
        List<PodRow> pods,
        String podsNote,
        List<Device> gpus,
        List<GroupRow> groups) {
    /** A source or a GPU. {@code tone} is a CSS class. */
    public record Device(String name, String state, String tone, String watts, String reason) {
        static Device of(String name, @Nullable SourceState state, @Nullable Integer watts, String reason) {
            boolean troubled = state == SourceState.Failing || state == SourceState.Denied || state == SourceState.Busy;
            return new Device(
                    name,
                    state == null ? "Unknown" : state.name(),
                    state == SourceState.Working ? "Within" : troubled ? "Warning" : "Unknown",
                    watts == null ? "" : Units.power(watts),
                    reason);
        }
    }

    public static NodeView of(LiveData data, String name) {
        return data.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .map(node -> of(data, node))
                .orElseGet(() -> new NodeView(null, List.of(), List.of(), List.of(), "", List.of(), List.of()));
    }

    private static NodeView of(LiveData data, NodeState node) {
        NodeRow row = NodeRow.of(node, data);
        Optional<NodePowerStatus> report = Optional.ofNullable(node.report())
                .filter(any -> node.readingState().isReporting());
        List<Card> cards = new ArrayList<>(List.of(power(node, row), monitor(node, data)));
        if (node.gpus().expected() > 0) {
            cards.add(gpus(node.gpus()));
        }
        node.handles().counts().map(held -> handles(held, node)).ifPresent(cards::add);
        report.filter(any -> node.spec().accounting() != null)
                .map(NodeView::baseline)
                .ifPresent(cards::add);
        return new NodeView(
                row,
                cards,
                Stream.concat(
                                report.stream()
                                        .flatMap(own -> own.sources().stream())
                                        .map(NodeView::source),
                                meter(node).stream())
                        .toList(),
                LargestPods.of(List.of(node), NodePowerStatus.MAX_TOP_PODS, data.workloads()).pods().stream()
                        .map(pod -> PodRow.of(pod, false))
                        .toList(),
                podsNote(node, data),
                report.stream()
                        .flatMap(own -> own.gpus().stream().map(gpu -> gpu(gpu, own.topPods() != null)))
                        .toList(),
                BudgetGroup.all(data)
                        .filter(group -> group.nodes().contains(node))
                        .sorted(BudgetGroup.WORST_FIRST)
                        .map(GroupRow::of)
                        .toList());
    }

    private static String podsNote(NodeState node, LiveData data) {
        NodePods pods = node.pods();
        String problem = pods.problem();
        if (pods.largestFirst().isEmpty()) {
            return problem == null ? "No pod draws a watt or more." : "None is known: " + problem + ".";
        }
        return "As reported %s ago, each with its share of the node's idle power. Any other pod draws less%s."
                .formatted(
                        Interval.inWords(data.secondsSinceReportOf(node)),
                        problem == null ? "" : ", as far as is known: " + problem);
    }

    private static Device gpu(NodePowerStatus.Gpu gpu, boolean reportsPods) {
        return Device.of(
                gpu.id(),
                gpu.state(),
                gpu.watts(),
                Stream.of(
                                gpu.reason(),
                                gpu.limitWatts() == null ? null : "limit " + Units.power(gpu.limitWatts()),
                                gpu.throttledSeconds() == null
                                        ? null
                                        : "throttled by power for " + Interval.inWords(gpu.throttledSeconds())
                                                + " since its driver started",
                                reportsPods ? holderOf(gpu) : null)
                        .filter(Objects::nonNull)
                        .collect(joining("; ")));
    }

    private static String holderOf(NodePowerStatus.Gpu gpu) {
        Integer holders = gpu.holders();
        if (holders == null) {
            return "its holder is not known";
        }
        return holders == 0
                ? "held by no pod"
                : "held by " + gpu.holder() + (holders > 1 ? " and " + (holders - 1) + " more" : "");
    }

    private static Card baseline(NodePowerStatus report) {
        NodePowerStatus.IdleBaseline idle = report.idleBaseline();
        return idle == null
                ? new Card("Idle baseline", "None", "none is learned or set, so all energy counts as active", "Unknown")
                : new Card("Idle baseline", Units.power(idle.watts()), "now, without GPUs");
    }

    private static Card power(NodeState node, NodeRow row) {
        if (!row.source().isEmpty()) {
            return new Card("Power now", row.reading(), "from " + row.source());
        }
        String why = node.readingState() == ReadingState.UNCONFIRMED
                ? "the operator has yet to hear from it"
                : "it is " + row.reading();
        return new Card("Power now", "Unknown", why, "Unknown");
    }

    private static Card monitor(NodeState node, LiveData data) {
        PowerMonitor monitor = node.monitor();
        if (monitor == null) {
            return new Card("Monitor", "None", "no PowerMonitor selects this node", "Unknown");
        }
        return new Card(
                "Monitor",
                monitor.getMetadata().getName(),
                Optional.ofNullable(node.report())
                        .map(NodePowerStatus::reportTime)
                        .map(time -> "last report " + TimeFormats.minute(time, data.zone()) + ", by the node's clock")
                        .orElse("reports are due every " + node.spec().reportIntervalSeconds() + " s"));
    }

    private static Card gpus(NodeGpus gpus) {
        boolean all = gpus.measured() == gpus.expected();
        return new Card(
                "GPUs",
                gpus.measured() == 0 ? "Unknown" : Units.power(gpus.watts(), !all),
                gpus.measured() + " of " + gpus.expected() + " measured",
                all ? "" : "Warning");
    }

    private static Card handles(NodePowerStatus.Handles held, NodeState node) {
        return new Card(
                "Device handles",
                Units.count(held.device()),
                "%s in all%s; %s for drift or a hang"
                        .formatted(
                                Units.count(held.total(), "handle"),
                                held.baseline() == null ? "" : ", from a baseline of " + held.baseline(),
                                Units.count(node.restarts(), "restart")),
                node.handles().drift().isPresent() ? "Warning" : "");
    }

    private static Device source(NodePowerStatus.Source source) {
        List<String> flags = requireNonNullElse(source.flags(), List.of());
        return Device.of(
                source.name(),
                source.state(),
                source.watts(),
                (flags.isEmpty() ? "" : "flagged " + String.join(", ", flags) + ". ")
                        + requireNonNullElse(source.reason(), ""));
    }

    private static Optional<Device> meter(NodeState node) {
        return Optional.ofNullable(node.meter().reading()).map(meter -> {
            String name = "BMC, by PowerMeter " + meter.name();
            if (node.meter().isOverdue() || meter.state() == MeterReading.State.Stale) {
                return new Device(name, "Stale", "Warning", "", "the meter has stopped writing; check its pod");
            }
            return new Device(
                    name,
                    meter.state() == null ? "Unknown" : meter.state().name(),
                    meter.state() == MeterReading.State.Working ? "Within" : "Unknown",
                    meter.watts() == null ? "" : Units.power(meter.watts()),
                    requireNonNullElse(meter.reason(), ""));
        });
    }
}
