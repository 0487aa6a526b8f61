package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.api.Scope;
import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real agent and operator with each database, from a pod's start to its row, through kills of all three. */
@Tag("ledger")
@Order(2)
class AccountingIT {
    private static final String DARK =
            "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1, accounting: {idleWatts: 200}, sources: {ipmi: {mode: %s}, rapl: {mode: Disabled}}}";

    private final Page page = new Page();
    private ControlPlane kube;
    private BusyPods pods;

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void nothingIsLostAndNothingCountsTwice(Store.Kind kind) throws Exception {
        try (var store = new Store(kind);
                ControlPlane plane =
                        store.install("accounting.annotateJobs=true", "accounting.pue=1.5", "metrics.tenants=true");
                var hardware = new NodeHardware(plane.hostRoot("n1"));
                var busy = new BusyPods(plane.hostRoot("n1"))) {
            kube = plane;
            pods = busy;
            kube.addNode("n1", Map.of());
            kube.kubectl("create serviceaccount default");
            // The meter stands still at the start and at the end, so that its whole total must be in the ledger.
            kube.applyMonitor("all", DARK.formatted("Disabled"));
            Daemon operator = store.startOperator(kube, page);
            Daemon agent = kube.startAgent("n1");
            eventually(
                    () -> assertThat(kube.savedAccounting("n1").attribution()).isNotNull());
            kube.applyMonitor("all", DARK.formatted("Auto"));
            eventually(() -> assertThat(kube.condition("all", "Accounting")).startsWith("True Recording"));

            aFinishedJobGetsItsRowAndItsAnnotation();
            killAtRandom(store, operator, agent);
            if (kind == Store.Kind.POSTGRES) {
                monitoringGoesOnThroughAnOutage(store, operator);
            }

            kube.applyMonitor("all", DARK.formatted("Disabled"));
            eventually(() -> assertThat(kube.report("n1").watts()).isNull());
            // Each database gets one of the two ways in which a period closes early.
            if (kind == Store.Kind.POSTGRES) {
                runPod("last", null);
                kube.awaitEmptySpool("n1");
            } else {
                kube.patch(PowerMonitor.class, "all", "{spec: {nodeSelector: {pool: other}}}");
                eventually(() -> assertThat(kube.report("n1").state()).isEqualTo(NodePowerStatus.State.Unmonitored));
                assertThat(agent.terminate()).isZero();
            }
            eventually(() -> {
                for (String by : LedgerFixture.DIMENSIONS) {
                    assertThat(page.report("by=" + by).joules())
                            .isEqualTo(kube.report("n1").energyJoules());
                }
            });
            assertThat(hardware.driver.mostUsers()).isEqualTo(1);
            assertThat(operator.log()).doesNotContain("ERROR");
        }
    }

    /** It runs for a few samples, and is then deleted. */
    private void runPod(String name, HasMetadata owner) throws IOException {
        var wanted = new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace("default")
                .endMetadata()
                .withNewSpec()
                .addNewContainer()
                .withName("c")
                .withImage("i")
                .endContainer()
                .endSpec()
                .build();
        if (owner != null) {
            wanted.addOwnerReference(owner).setController(true);
        }
        Pod pod = kube.client.resource(wanted).create();
        pods.start("default", name, pod.getMetadata().getUid());
        kube.awaitPodInBooks("n1", pod.getMetadata().getUid());
        kube.awaitReports("n1", 2);
        pods.end(pod.getMetadata().getUid());
        kube.client.resource(pod).delete();
    }

    private void aFinishedJobGetsItsRowAndItsAnnotation() throws IOException {
        kube.kubectl("create cronjob nightly --image=i --schedule=@daily");
        kube.kubectl("create job nightly-1 --from=cronjob/nightly");
        var job = kube.client.batch().v1().jobs().inNamespace("default").withName("nightly-1");
        eventually(() -> assertThat(kube.report("n1").watts()).isEqualTo(NodeHardware.WATTS));
        kube.awaitReports("n1", 2);
        runPod("nightly-1-x", job.require());
        String now = Api.timestamp(Instant.now());
        job.subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        kube.json(
                                "{status: {succeeded: 1, startTime: 'NOW', completionTime: 'NOW', conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True', lastTransitionTime: 'NOW'}]}}"
                                        .replace("NOW", now)));

        eventually(() -> {
            Table row = page.report("by=workload&idle=shared").where("namespace", "default");
            assertThat(row.workloads()).containsExactly("default/CronJob/nightly");
            assertThat(row.sum("active_kwh") / row.sum("idle_kwh")).isCloseTo(154 / 200.0, withinPercentage(1));
            assertThat(row.sum("facility_kwh")).isCloseTo(1.5 * row.sum("kwh"), withinPercentage(0.01));
            assertThat(job.require().getMetadata().getAnnotations())
                    .containsEntry("powermon.io/energy-joules", "" + row.joules())
                    .containsEntry("powermon.io/energy-scope", "Node")
                    .doesNotContainKey("powermon.io/energy-caveat");
        });
    }

    private void killAtRandom(Store store, Daemon operator, Daemon agent) throws Exception {
        var random = new Random(7);
        for (int round = 0; round < Project.length(60, 3); round++) {
            runPod("churn-" + round, null);
            // Not a wait for anything: it moves the kill to another step of the hand-over.
            Thread.sleep(random.nextInt(4000));
            if (round % 3 == 2 && store.kind == Store.Kind.POSTGRES) {
                store.postgres("down");
                store.postgres("start");
            } else {
                Daemon victim = round % 3 == 1 ? operator : agent;
                victim.kill();
                victim.start();
            }
        }
    }

    private void monitoringGoesOnThroughAnOutage(Store store, Daemon operator) throws Exception {
        String month = "powermon_namespace_month_energy_joules";
        eventually(
                () -> assertThat(operator.metrics().text()).contains(month + "{namespace=\"default\",part=\"active\""));
        store.postgres("down");
        eventually(() -> assertThat(kube.condition("all", "Accounting"))
                .startsWith("False LedgerFailing")
                .contains("refused"));
        assertThat(page.get("/api/v1/report").statusCode()).isEqualTo(503);
        assertThat(operator.metrics().text()).contains("powermon_ledger_up 0").doesNotContain(month + "{");
        assertThat(operator.get("/q/health/live")).contains("UP");

        kube.addNode("leaky", Map.of());
        try (var fake = new FakeAgents(kube)) {
            fake.report(
                    "leaky",
                    FakeAgents.measuring(100, Scope.Node) + ", handles: {device: 3, total: 9}, "
                            + fake.startPod("leaky-agent", "leaky", "all"));
            runPod("meanwhile", null);
            eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(NodeHardware.WATTS + 100));
            eventually(() -> assertThat(fake.evictedPods("all")).containsExactly("leaky-agent"));
        }
        store.postgres("start");
        eventually(() -> assertThat(page.report("by=workload").workloads()).contains("default/Pod/meanwhile"));
    }
}
