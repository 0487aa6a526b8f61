package io.powermon.operator.controller.daemonset.model;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Why a node's agent is not running.
 *
 * @param temporary it is expected to end by itself
 */
public record PodProblem(String reason, String message, boolean temporary) {
    public static final PodProblem NODE_NOT_READY = new PodProblem(
            "NodeNotReady",
            "the node is not Ready, so its agent cannot start; mend its kubelet, or delete the Node",
            true);

    private static final Set<String> IMAGE_REASONS =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    /** {@code refusal} is why the DaemonSet's pods were last refused. */
    public static Optional<PodProblem> of(@Nullable Pod pod, Optional<String> refusal) {
        if (pod == null) {
            return Optional.of(refusal.map(PodProblem::refused)
                    .orElseGet(() -> new PodProblem(
                            "PodMissing",
                            "the node has no agent pod yet; if that lasts, compare its taints with spec.agent.tolerations",
                            true)));
        }
        String name = "pod " + pod.getMetadata().getName();
        if ("Failed".equals(pod.getStatus().getPhase())) {
            return lasting(
                    "PodFailed",
                    name + " failed: " + pod.getStatus().getReason() + ": "
                            + pod.getStatus().getMessage());
        }
        for (var condition : pod.getStatus().getConditions()) {
            if ("Unschedulable".equals(condition.getReason())) {
                return lasting("Unschedulable", name + " cannot be scheduled: " + condition.getMessage());
            }
        }
        return agentContainer(pod).map(container -> of(container, name)).orElseGet(() -> starting(name));
    }

    public static Optional<ContainerStatus> agentContainer(Pod pod) {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(container ->
                        AgentDaemonSet.CONTAINER.equals(container.getName()) && container.getState() != null)
                .findFirst();
    }

    private static Optional<PodProblem> of(ContainerStatus container, String name) {
        var waiting = container.getState().getWaiting();
        String why = waiting == null ? "" : requireNonNullElse(waiting.getReason(), "");
        if (waiting != null && IMAGE_REASONS.contains(why)) {
            return lasting(
                    "ImagePullFailed",
                    name + " cannot get its image; check the chart's image values: " + waiting.getMessage());
        }
        if (Boolean.TRUE.equals(container.getReady())) {
            return Optional.empty();
        }
        var exit = container.getState().getTerminated() != null || container.getLastState() == null
                ? container.getState().getTerminated()
                : container.getLastState().getTerminated();
        if (exit != null && (exit.getExitCode() != 0 || why.equals("CrashLoopBackOff"))) {
            String remedy = "OOMKilled".equals(exit.getReason())
                    ? "raise spec.agent.resources.limits.memory"
                    : "see `kubectl logs --previous`";
            return lasting(
                    "CrashLoop",
                    "%s exits (%s, code %d); %s".formatted(name, exit.getReason(), exit.getExitCode(), remedy));
        }
        if (waiting != null && why.endsWith("Error")) {
            return lasting("ContainerError", name + " cannot start: " + waiting.getMessage());
        }
        return container.getState().getRunning() == null
                ? starting(name)
                : Optional.of(new PodProblem(
                        "PodNotReady",
                        name + " runs, but no report of its has been accepted; if that lasts, see its log",
                        true));
    }

    private static PodProblem refused(String message) {
        return message.contains("violates PodSecurity")
                ? new PodProblem(
                        "PodSecurityRefused",
                        "the agent must be privileged; label its namespace pod-security.kubernetes.io/enforce=privileged. "
                                + message,
                        false)
                : new PodProblem("PodRefused", message, false);
    }

    private static Optional<PodProblem> lasting(String reason, String message) {
        return Optional.of(new PodProblem(reason, message, false));
    }

    private static Optional<PodProblem> starting(String name) {
        return Optional.of(new PodProblem("PodStarting", name + " is starting", true));
    }
}
