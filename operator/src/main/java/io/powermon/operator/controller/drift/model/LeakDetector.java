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

/** Finds the agents that are leaking now, and keeps track of how long each has been. */
public final class LeakDetector {
    /** The runtime notes a container's start a moment after its process began, and both times are in whole seconds. */
    private static final Duration START_TOLERANCE = Duration.ofSeconds(5);

    private Map<String, Long> sinceByProcess = Map.of();

    public List<LeakingAgent> update(List<NodeState> nodes, long nowNanos) {
        Map<String, Long> current = new HashMap<>();
        List<LeakingAgent> leaking = new ArrayList<>();
        for (NodeState node : nodes) {
            Optional<String> evidence = node.handles().drift();
            if (evidence.isEmpty()) {
                continue;
            }
            Settings settings = requireNonNull(node.spec().settings());
            Pod pod = node.pod();
            NodePowerStatus report = requireNonNull(node.report());
            if (pod != null && report.agent() != null && isRunningIn(pod, report.agent())) {
                String process = report.agent().podUid() + "/" + report.agent().startTime();
                long since = sinceByProcess.getOrDefault(process, nowNanos);
                current.put(process, since);
                leaking.add(new LeakingAgent(
                        node.name(),
                        pod.getMetadata().getUid(),
                        evidence.get(),
                        Duration.ofNanos(nowNanos - since),
                        settings.drift(),
                        node.spec().restarts()));
            }
        }
        sinceByProcess = current;
        return leaking;
    }

    /** A late report from a replaced pod, or from a container that has since restarted, is about handles long closed. */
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
