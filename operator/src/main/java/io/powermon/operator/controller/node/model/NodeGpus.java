package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.NodePowerStatus;
import java.util.List;
import java.util.Optional;

/**
 * What a fresh report says of a node's GPUs.
 *
 * @param watts the sum over the {@code measured} ones
 * @param problem why some of the {@code expected} ones are not among them
 * @param hangSeconds for how long their read has hung, if a restart of the agent can end that, and otherwise 0
 */
public record NodeGpus(int watts, int measured, int expected, Optional<String> problem, long hangSeconds) {
    static final NodeGpus NONE = new NodeGpus(0, 0, 0, Optional.empty(), 0);

    static NodeGpus of(NodePowerStatus report) {
        List<NodePowerStatus.Gpu> expected = report.gpus().stream()
                .filter(gpu -> gpu.state() != NodePowerStatus.SourceState.Standby)
                .toList();
        int watts = requireNonNullElse(report.gpuWatts(), 0);
        long hangSeconds =
                report.agent() == null ? 0 : requireNonNullElse(report.agent().gpuHangSeconds(), 0L);
        if (watts != 0 && !ReportCheck.isPossible(watts)) {
            return new NodeGpus(
                    0,
                    0,
                    expected.size(),
                    Optional.of("its report of %d W for its GPUs is impossible; check its agent".formatted(watts)),
                    hangSeconds);
        }
        List<NodePowerStatus.Gpu> missing = expected.stream()
                .filter(gpu -> gpu.watts() == null || report.gpuWatts() == null)
                .toList();
        Optional<String> problem = missing.stream()
                .filter(gpu -> gpu.state() != NodePowerStatus.SourceState.Starting)
                .findFirst()
                .map(gpu -> "%d of %d GPUs have no reading; %s: %s"
                        .formatted(
                                missing.size(),
                                expected.size(),
                                gpu.id(),
                                requireNonNullElse(gpu.reason(), "the agent gives no reason")));
        return new NodeGpus(watts, expected.size() - missing.size(), expected.size(), problem, hangSeconds);
    }
}
