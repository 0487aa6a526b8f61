package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.TcpRelay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever stands between the operator and the cluster, no old figure passes for a current one. */
@Tag("api")
@Order(1)
class OldFiguresIT {
    @AutoClose
    static ControlPlane kube;

    @AutoClose
    static FakeAgents agents;

    @AutoClose
    static TcpRelay relay;

    static Daemon operator;

    @BeforeAll
    static void startBehindARelay() throws IOException {
        kube = ControlPlane.withChart();
        agents = new FakeAgents(kube);
        relay = new TcpRelay(kube.client.getMasterUrl().getPort());
        kube.addNode("n1", Map.of("rack", "a"));
        kube.applyMonitor("all", "{}");
        operator = kube.startOperator("operator", "-Dkubernetes.master=https://127.0.0.1:" + relay.port());
    }

    @BeforeEach
    void aRackIsWithinItsLimit() {
        kube.applyBudget("rack", "{nodeSelector: {rack: a}, limitWatts: 1200, holdSeconds: 0}");
        draw(900, State.Within);
    }

    private static void draw(int watts, State expected) {
        agents.report("n1", measuring(watts, Scope.Node));
        eventually(() ->
                assertThat(kube.budget("rack")).extracting("state", "watts").containsExactly(expected, (long) watts));
    }

    @Test
    void frozenConnectionsAreNoticedAndEveryKindIsWatchedAfresh() {
        var watts = new AtomicInteger(1800);
        // A watch that is just being renewed escapes the freeze, so this can take a second round.
        eventually(() -> {
            relay.freeze();
            kube.applyBudget("new", "{limitWatts: 100}");
            kube.kubectl("label --overwrite node n1 seen=later");
            kube.applyMonitor("later", "{nodeSelector: {seen: later}}");

            draw(watts.incrementAndGet(), State.Over);
            assertThat(operator.log()).contains("nodepowers is frozen");
        });

        eventually(() -> assertThat(kube.budget("new").state()).isEqualTo(State.Over));
        eventually(() -> assertThat(kube.monitor("later").watts()).isEqualTo(watts.get()));
        kube.kubectl("delete pbud/new pmon/later");
    }

    @Test
    void quietStatusesHaveAHeartbeatAndHealthyWatchesAreLeftAlone() throws IOException {
        eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(900));
        Instant start = Instant.now().plusSeconds(10);
        int logged = operator.log().length();

        eventually(() -> {
            assertThat(Instant.parse(kube.budget("rack").updateTime())).isAfter(start);
            assertThat(Instant.parse(kube.monitor("all").updateTime())).isAfter(start);
            assertThat(operator.metrics().sum("powermon_budget_update_timestamp_seconds", "rack"))
                    .isGreaterThan((double) start.getEpochSecond());
        });
        assertThat(operator.log().substring(logged)).doesNotContain("cannot confirm any figure");
    }

    @Test
    void anOperatorThatCannotWatchNodesTakesOldFiguresOutAndSaysWhy() {
        operator.kill();
        for (String object : List.of("pbud/rack", "pmon/all")) {
            kube.kubectl("patch " + object + " --subresource status --type merge -p "
                    + kube.json("{status: {updateTime: '2020-01-01T00:00:00Z'}}"));
        }
        kube.withoutOperatorsPermission("clusterrole", "nodes", () -> {
            operator.start();

            eventually(() -> assertThat(kube.condition("all", "Ready"))
                    .startsWith("False Unconfirmed")
                    .contains("cannot watch Nodes"));
            eventually(() -> assertThat(kube.budget("rack"))
                    .extracting("state", "watts", "updateTime")
                    .containsExactly(State.Unknown, null, "2020-01-01T00:00:00Z"));
            assertThat(kube.monitor("all").watts()).isNull();
            eventually(() -> assertThat(operator.metrics().sum("powermon_operator_judging"))
                    .isZero());
        });
    }

    @Test
    void aLeaderThatDiedWithItsClockAheadIsReplaced() {
        operator.kill();
        kube.kubectl("-n " + Project.NAMESPACE + " patch lease powermon-operator --type merge -p "
                + kube.json("{spec: {holderIdentity: gone, renewTime: '2999-01-01T00:00:00.000000Z'}}"));
        operator.start();

        draw(1800, State.Over);
    }

    @Test
    void monitoringNeedsNeitherEventsNorTheBudgetsCrd() {
        operator.kill();
        kube.kubectl("delete crd powerbudgets.powermon.io");
        try {
            kube.withoutOperatorsPermission("role", "events", () -> {
                operator.start();
                agents.report("n1", measuring(333, Scope.Node));

                eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(333));
                assertThat(kube.condition("all", "Ready")).startsWith("True");
                assertThat(kube.condition("all", "CrdsInstalled")).contains("powerbudgets.powermon.io is missing");
                eventually(() -> assertThat(operator.get("/q/health")).doesNotContain("DOWN"));
            });
        } finally {
            kube.kubectl("apply -f crds/powerbudgets.powermon.io.yaml");
            kube.kubectl("wait --for condition=Established crd/powerbudgets.powermon.io");
        }
    }

    @Test
    void slowWritesForNodesDelayNoAlert() throws IOException {
        try (var neverAnswers = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            kube.apply("""
                    {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: slow},
                     webhooks: [{name: slow.example.com, clientConfig: {url: 'https://127.0.0.1:%d'}, timeoutSeconds: 8,
                       failurePolicy: Ignore, sideEffects: None, admissionReviewVersions: [v1],
                       rules: [{apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}]}]}""".formatted(neverAnswers.getLocalPort()));
            IntStream.range(0, 40).forEach(i -> kube.addNode("slow" + i, Map.of("slow", "yes")));
            eventually(() -> assertThat(
                            kube.client.resources(NodePower.class).list().getItems())
                    .hasSizeGreaterThan(3));

            draw(1800, State.Over);
            assertThat(kube.client.nodes().withLabel(Api.MONITOR_LABEL).list().getItems())
                    .hasSizeLessThan(20);
        } finally {
            kube.kubectl("delete validatingwebhookconfiguration slow");
            kube.client.nodes().withLabel("slow").delete();
        }
    }
}
