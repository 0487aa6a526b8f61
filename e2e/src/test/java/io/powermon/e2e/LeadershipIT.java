package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A leader that is paused, ends, or has its clock set back hides no alert. */
@Tag("api")
@Order(4)
class LeadershipIT {
    @AutoClose
    static ControlPlane kube;

    @AutoClose
    static FakeAgents agents;

    @BeforeAll
    static void install() {
        kube = ControlPlane.withChart();
        agents = new FakeAgents(kube);
        kube.applyMonitor("all", "{}");
    }

    private static void addRack(String name) {
        kube.addNode(name, Map.of("rack", name));
        kube.applyBudget(name, "{nodeSelector: {rack: %s}, limitWatts: 500, holdSeconds: 0}".formatted(name));
    }

    private static void draw(String rack, int watts, Scope scope, State expected) {
        agents.report(rack, measuring(watts, scope));
        eventually(() ->
                assertThat(kube.budget(rack)).extracting("state", "watts").containsExactly(expected, (long) watts));
    }

    private static LeaseSpec lease() {
        return kube.client
                .leases()
                .inNamespace(Project.NAMESPACE)
                .withName("powermon-operator")
                .require()
                .getSpec();
    }

    @Test
    void aPausedLeaderGoesOnFromWhatItsStandInFound() {
        addRack("a");
        try (Daemon paused = kube.startOperator("paused")) {
            draw("a", 200, Scope.Node, State.Within);
            kube.shell.line("kill -STOP " + paused.pid());
            try (Daemon standIn = kube.startOperator("stand-in")) {
                draw("a", 990, Scope.Node, State.Over);
                draw("a", 60, Scope.CpuAndMemory, State.Over);
                standIn.terminate();
            }
            assertThat(lease().getLeaseDurationSeconds())
                    .as("a leader that ends lets the Lease lapse at once")
                    .isOne();

            kube.shell.line("kill -CONT " + paused.pid());
            draw("a", 70, Scope.CpuAndMemory, State.Over);
            assertThat(kube.budget("a").groups().get(0).peakWatts()).isEqualTo(990);
            paused.terminate();
        }
    }

    @Test
    void settingTheClockBackStopsNoStatus() throws IOException {
        addRack("b");
        Path offset = Files.writeString(kube.folder.resolve("clock"), "+1h");
        try (Daemon operator = kube.startOperatorWithClock("ahead", offset)) {
            draw("b", 200, Scope.Node, State.Within);
            Instant soon = Instant.now().plus(Duration.ofMinutes(30));
            assertThat(Instant.parse(kube.budget("b").updateTime())).isAfter(soon);

            Files.writeString(offset, "+0");
            eventually(() ->
                    assertThat(Instant.parse(kube.monitor("all").updateTime())).isBefore(soon));
            draw("b", 990, Scope.Node, State.Over);
            operator.terminate();
        }
    }
}
