package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The restart policy against a real API server. Twenty nodes allow two restarts a minute. */
@Tag("api")
class DriftIT {
    private static final String LEAKING = measuring(300, Scope.Node) + ", handles: {device: 3, total: 60}, ";

    @AutoClose
    final ControlPlane kube = ControlPlane.withChart();

    @AutoClose
    final FakeAgents agents = new FakeAgents(kube);

    private void leaks(String node, String monitor) {
        agents.report(node, LEAKING + agents.startPod(node + "-pod", node, monitor));
    }

    private void hangs(String node) {
        String agent = agents.startPod(node + "-pod", node, "all").replace("}", ", gpuHangSeconds: 300}");
        agents.report(
                node, measuring(300, Scope.Node) + ", gpus: [{id: GPU-1, state: Failing, reason: hung}], " + agent);
    }

    private void restartedBefore(String node, int streak, Duration ago) {
        kube.patch(
                NodePower.class,
                node,
                "{spec: {restarts: {count: %d, streak: %d, lastTime: '%s', lastPodUid: gone}}}"
                        .formatted(streak, streak, Api.timestamp(Instant.now().minus(ago))));
    }

    private Map<String, String> verdicts(String monitor) {
        return kube.monitor(monitor).problems().stream()
                .collect(toMap(PowerMonitorStatus.NodeProblem::node, PowerMonitorStatus.NodeProblem::reason));
    }

    @Test
    void everyLimitHoldsAcrossAFailover() throws IOException {
        kube.applyMonitor("all", "{reportIntervalSeconds: 1}");
        kube.applyMonitor("dry-run", "{reportIntervalSeconds: 1, nodeSelector: {pool: dry}, drift: {action: Warn}}");
        IntStream.range(10, 29).forEach(i -> kube.addNode("n" + i, Map.of()));
        kube.addNode("dry", Map.of("pool", "dry"));
        Daemon leader = kube.startOperator("first");
        eventually(
                () -> assertThat(kube.client.resources(NodePower.class).list().getItems())
                        .hasSize(20));
        Daemon standby = kube.startOperator("second");

        restartedBefore("n10", 1, Duration.ofMinutes(2));
        restartedBefore("n11", 3, Duration.ofHours(1));
        agents.startPod("n12-pod", "n12", "all");
        agents.report(
                "n12",
                LEAKING + "agent: {podUid: the-replaced-pod, startTime: '" + Api.timestamp(Instant.now()) + "'}");
        hangs("n11");
        hangs("n13");
        IntStream.of(10, 14, 15, 16, 17, 18, 19).forEach(i -> leaks("n" + i, "all"));
        leaks("dry", "dry-run");

        eventually(() -> assertThat(verdicts("all"))
                .containsEntry("n10", "CoolingDown")
                .containsEntry("n11", "GaveUp")
                .containsValue("FleetCapReached"));
        eventually(() -> assertThat(agents.evictedPods("all")).hasSizeGreaterThanOrEqualTo(2));
        assertThat(kube.condition("all", "HandleDrift"))
                .startsWith("True GaveUp: n11")
                .contains("3 restarts did not help");
        eventually(() -> assertThat(kube.events("HandleDrift"))
                .singleElement()
                .asString()
                .contains("node dry", "holds 3 device handles", "Warn"));
        eventually(() -> assertThat(standby.metrics().sum("powermon_monitor_nodes"))
                .as("only the leader has figures")
                .isNull());

        leader.kill();
        eventually(() -> assertThat(standby.metrics().sum("powermon_monitor_drifting_nodes", "FleetCapReached"))
                .isPositive());

        List<Instant> restarts = IntStream.range(13, 20)
                .mapToObj(i -> kube.nodePower("n" + i).getSpec().restarts())
                .filter(Objects::nonNull)
                .map(record -> Instant.parse(record.lastTime()))
                .sorted()
                .toList();
        IntStream.range(2, restarts.size())
                .forEach(i -> assertThat(Duration.between(restarts.get(i - 2), restarts.get(i)))
                        .isGreaterThanOrEqualTo(Duration.ofMinutes(1)));
        assertThat(agents.evictedPods("all")).doesNotContain("n10-pod", "n11-pod", "n12-pod");
        assertThat(agents.evictedPods("dry-run")).isEmpty();
        assertThat(kube.events("AgentRestarted"))
                .hasSizeGreaterThanOrEqualTo(2)
                .anyMatch(message -> message.contains("node n13"))
                .allMatch(message -> message.contains(
                        message.contains("node n13")
                                ? "read of its GPUs has hung for over 5 minutes; restarting it"
                                : "holds 3 device handles between reads (limit 3)"));
        assertThat(kube.events("RestartsFutile")).hasSize(1);
        String restarted = agents.evictedPods("all").get(0).replace("-pod", "");
        assertThat(kube.kubectl("events --for node/" + restarted)).contains("PowermonAgentRestarted");
    }
}
