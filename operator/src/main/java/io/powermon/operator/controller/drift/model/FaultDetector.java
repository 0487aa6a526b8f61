package io.powermon.operator.controller.drift.model;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.Api;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Settings;
import io.powermon.operator.controller.daemonset.model.PodProblem;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the agents that leak handles or hang in a read of their GPUs, and keeps track of how long each has. */
public final class FaultDetector {
    /** The runtime notes a container's start a moment after its process began, and both times are in whole seconds. */
    private static final Duration START_TOLERANCE = Duration.ofSeconds(5);

    /** Far longer than a slow session or a GPU's reset, which end by themselves. */
    private static final Duration LONG_HANG = Duration.ofMinutes(5);

    private Map<String, Long> sinceByProcess = Map.of();

    public List<FaultyAgent> update(List<NodeState> nodes, long nowNanos) {
        Map<String, Long> current = new HashMap<>();
        List<FaultyAgent> faulty = new ArrayList<>();
        for (NodeState node : nodes) {
            Optional<String> evidence = node.handles().drift().or(() -> longHang(node));
            Settings settings = node.spec().settings();
            if (evidence.isEmpty() || settings == null) {
                continue;
            }
            Pod pod = node.pod();
            NodePowerStatus report = requireNonNull(node.report());
            if (pod != null && report.agent() != null && isRunningIn(pod, report.agent())) {
                String process = report.agent().podUid() + "/" + report.agent().startTime();
                long since = sinceByProcess.getOrDefault(process, nowNanos);
                current.put(process, since);
                faulty.add(new FaultyAgent(
                        node.name(),
                        pod.getMetadata().getUid(),
                        evidence.get(),
                        Duration.ofNanos(nowNanos - since),
                        settings.drift(),
                        node.spec().restarts()));
            }
        }
        sinceByProcess = current;
        return faulty;
    }

    /** The text leaves out the present length, so that the monitor's status does not change with each report. */
    private static Optional<String> longHang(NodeState node) {
        return node.gpus().hangSeconds() < LONG_HANG.toSeconds()
                ? Optional.empty()
                : Optional.of("the agent's read of its GPUs has hung for over " + LONG_HANG.toMinutes() + " minutes");
    }

    /** A late report from a replaced pod, or from a container that has since restarted, is about a process that has ended. */
    private static boolean isRunningIn(Pod pod, NodePowerStatus.Agent agent) {
        if (pod.isMarkedForDeletion() || !pod.getMetadata().getUid().equals(agent.podUid())) {
            return false;
        }
        Optional<Instant> containerStart = PodProblem.agentContainer(pod)
                .map(ContainerStatus::getState)
                .map(state -> state.getRunning())
                .flatMap(running -> Api.instant(running.getStartedAt()));
        Optional<Instant> processStart = Api.instant(agent.startTime());
        return containerStart.isPresent()
                && processStart.isPresent()
                && !processStart.get().plus(START_TOLERANCE).isBefore(containerStart.get());
    }
}
