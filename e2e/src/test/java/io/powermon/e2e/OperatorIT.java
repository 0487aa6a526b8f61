package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged operator under its shipped RBAC, installed without Helm. Each test has a pool of its own. */
@Tag("api")
@Order(1)
class OperatorIT {
    @AutoClose
    static ControlPlane kube;

    @AutoClose
    static FakeAgents agents;

    static Daemon operator;

    @BeforeAll
    static void installWithKustomize() {
        kube = new ControlPlane();
        kube.kubectl("apply -k manifests/");
        kube.kubectl("wait --for condition=Established crd --all");
        kube.control("start-controllers");
        operator = kube.startOperator("operator");
        agents = new FakeAgents(kube);
        eventually(() -> assertThat(kube.condition("default", "Ready")).startsWith("False NoNodes"));
        kube.kubectl("delete pmon default");
    }

    private static void pool(String name, String... nodes) {
        kube.applyMonitor(name, "{nodeSelector: {pool: " + name + "}, reportIntervalSeconds: 1}");
        Stream.of(nodes).forEach(node -> kube.addNode(node, Map.of("pool", name)));
        eventually(() -> assertThat(kube.monitor(name).nodes().total()).isEqualTo(nodes.length));
    }

    private static String label(String node) {
        return kube.client
                .nodes()
                .withName(node)
                .require()
                .getMetadata()
                .getLabels()
                .get(Api.MONITOR_LABEL);
    }

    private static DaemonSet daemonSet(String monitor) {
        return kube.client
                .apps()
                .daemonSets()
                .inNamespace(Project.NAMESPACE)
                .withName("powermon-agent-" + monitor)
                .get();
    }

    @AfterEach
    void removeThePool() {
        kube.client.resources(PowerMonitor.class).delete();
    }

    @Test
    void followsEditsRelabellingAndDeletions() {
        pool("a", "a1", "a2");
        agents.report("a1", measuring(300, Scope.Node) + ", energyJoules: 77");
        agents.report("a2", measuring(70, Scope.CpuAndMemory));
        eventually(
                () -> assertThat(kube.monitor("a")).extracting("watts", "scope").containsExactly(370L, Scope.Mixed));
        eventually(() -> assertThat(label("a1")).isEqualTo("a"));

        kube.patch(
                PowerMonitor.class,
                "a",
                "{spec: {sampleIntervalSeconds: 7, agent: {priorityClassName: high, tolerations: [{key: gpu, operator: Exists}]}}}");
        eventually(() -> assertThat(kube.nodePower("a1").getSpec().settings().sampleIntervalSeconds())
                .isEqualTo(7));
        eventually(() -> assertThat(
                        daemonSet("a").getSpec().getTemplate().getSpec().getPriorityClassName())
                .isEqualTo("high"));
        assertThat(daemonSet("a").getSpec().getTemplate().getSpec().getTolerations())
                .extracting("key")
                .containsExactly("gpu", Api.BUDGET_TAINT);

        kube.applyMonitor("gpu", "{nodeSelector: {pool: a, gpu: 'yes'}}");
        kube.kubectl("label node a2 gpu=yes");
        eventually(() -> assertThat(kube.monitor("gpu").watts()).isEqualTo(70));
        eventually(
                () -> assertThat(kube.monitor("a")).extracting("watts", "scope").containsExactly(300L, Scope.Node));
        eventually(() -> assertThat(label("a2")).isEqualTo("gpu"));

        kube.kubectl("delete node a2");
        eventually(() -> assertThat(kube.condition("gpu", "Ready")).startsWith("False NoNodes"));
        eventually(() -> assertThat(kube.kubectl("get npow")).doesNotContain("a2"));

        agents.silence("a1");
        kube.kubectl("delete pmon a");
        eventually(() -> assertThat(kube.report("a1"))
                .extracting("state", "watts", "energyJoules")
                .containsExactly(NodePowerStatus.State.Unmonitored, null, 77L));
        assertThat(label("a1")).isNull();
        eventually(() -> assertThat(daemonSet("a")).isNull());

        kube.applyMonitor("no-agent-comes", "{nodeSelector: {pool: a}}");
        eventually(() -> assertThat(kube.kubectl("get npow a1 -o wide"))
                .containsPattern("no-agent-comes +Pending .*AgentsRunning"));
    }

    @Test
    void aDeadNodeWhosePodCannotEndAddsAPlaceToTheRollout() {
        pool("roll", "roll1", "roll2");
        agents.startPod("agent-roll1", "roll1", "roll");
        kube.kubectl("-n " + Project.NAMESPACE + " delete pod agent-roll1 --wait=false");
        for (String ready : List.of("Unknown", "True")) {
            kube.kubectl("patch node roll1 --subresource status -p "
                    + kube.json("{status: {conditions: [{type: Ready, status: '" + ready + "'}]}}"));
            eventually(() -> assertThat(daemonSet("roll"))
                    .extracting("spec.updateStrategy.rollingUpdate.maxUnavailable.value")
                    .isEqualTo(ready.equals("True") ? "10%" : 2));
        }
    }

    @Test
    void nvmlPausesWhileGpuOperatorPausesItsOwnClients() {
        pool("gpus", "gpus1");
        for (boolean paused : List.of(true, false)) {
            kube.kubectl("label --overwrite node gpus1 nvidia.com/gpu.deploy.dcgm-exporter="
                    + (paused ? "paused-for-driver-upgrade" : "true"));
            eventually(() -> assertThat(
                            kube.nodePower("gpus1").getSpec().settings().nvmlPaused())
                    .isEqualTo(paused));
        }
    }

    @Test
    void selectorsPickNodesAndKubectlPicksNodePowers() {
        String workers =
                "{matchLabels: {site: j}, matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}]}";
        kube.addNode("j0", Map.of("site", "j", "node-role.kubernetes.io/control-plane", ""));
        kube.addNode("j1", Map.of("site", "j", "row", "r1", "unused", "x"));
        kube.addNode("j2", Map.of("site", "j", "row", "r2"));
        kube.applyMonitor("j", "{selector: " + workers + "}");
        agents.report("j1", measuring(300, Scope.Node));

        eventually(
                () -> assertThat(nodePowers("--field-selector spec.monitor=j")).containsExactly("j1", "j2"));
        eventually(() -> assertThat(nodePowers("--field-selector spec.monitor=j,status.state!=Measuring"))
                .containsExactly("j2"));
        assertThat(nodePowers("-l site=j")).containsExactly("j1", "j2");

        kube.kubectl("label npow j1 owner=me");
        kube.applyBudget(
                "j", "{selector: {matchExpressions: [{key: row, operator: In, values: [r1, r3]}]}, limitWatts: 1000}");
        eventually(() -> assertThat(kube.budget("j"))
                .extracting("state", "watts")
                .containsExactly(PowerBudgetStatus.State.Within, 300L));
        eventually(() -> assertThat(nodePowers("-l row=r1")).containsExactly("j1"));

        kube.kubectl("label --overwrite node j1 row=r2");
        eventually(() -> assertThat(nodePowers("-l row=r2")).containsExactly("j1", "j2"));
        eventually(() -> assertThat(kube.kubectl("get pbud j -o wide")).contains("spec.selector matches no node"));

        kube.kubectl("delete pbud j");
        eventually(() -> assertThat(kube.nodePower("j1").getMetadata().getLabels())
                .isEqualTo(Map.of("site", "j", "owner", "me")));
        agents.silenceAll();
    }

    private static List<String> nodePowers(String selector) {
        return List.of(kube.kubectl("get npow -o jsonpath={.items[*].metadata.name} " + selector)
                .split(" ", -1));
    }

    @Test
    void undoesTamperingAndThenWritesNothing() throws IOException {
        pool("b", "b1");
        eventually(() -> assertThat(label("b1")).isEqualTo("b"));
        eventually(() -> assertThat(daemonSet("b")).isNotNull());
        DaemonSet original = daemonSet("b");
        kube.shell.run(
                "kubectl",
                "-n",
                Project.NAMESPACE,
                "patch",
                "ds",
                "powermon-agent-b",
                "-p",
                kube.json(
                        "{spec: {template: {spec: {containers: [{name: agent, command: [sh]}, {name: miner, image: miner}]}}}}"));
        kube.kubectl("label node b1 " + Api.MONITOR_LABEL + "-");
        kube.patch(NodePower.class, "b1", "{spec: {settings: {sampleIntervalSeconds: 59}}}");
        eventually(() -> assertThat(daemonSet("b").getSpec()).isEqualTo(original.getSpec()));
        eventually(() -> assertThat(label("b1")).isEqualTo("b"));
        eventually(() -> assertThat(kube.nodePower("b1").getSpec().settings().sampleIntervalSeconds())
                .isEqualTo(5));

        kube.client.resource(original).delete();
        eventually(() -> assertThat(daemonSet("b").getMetadata().getUid())
                .isNotEqualTo(original.getMetadata().getUid()));

        awaitReconciles(2);
        double before = writes();
        awaitReconciles(3);
        assertThat(writes()).as("at most a heartbeat").isLessThanOrEqualTo(before + 1);
    }

    private static void awaitReconciles(int more) throws IOException {
        String counter = "powermon_operator_reconciles_total";
        double before = operator.metrics().sum(counter);
        eventually(() -> assertThat(operator.metrics().sum(counter)).isGreaterThanOrEqualTo(before + more));
    }

    /** Write requests as the API server counts them, even those that change nothing. */
    private static double writes() {
        var metrics = new Metrics(kube.client.raw("/metrics"));
        return Stream.of("daemonsets", "nodes", "nodepowers", "powermonitors")
                .flatMap(resource -> Stream.of("POST", "PUT", "PATCH", "APPLY")
                        .map(verb -> metrics.sum(
                                "apiserver_request_total", "resource=\"" + resource + "\"", "verb=\"" + verb + "\"")))
                .filter(Objects::nonNull)
                .reduce(0.0, Double::sum);
    }

    @Test
    void aDaemonSetThatTheApiServerRefusesIsACondition() {
        kube.applyMonitor("c", "{agent: {resources: {requests: {memory: 1Gi}}}}");

        eventually(() -> assertThat(kube.condition("c", "Ready"))
                .startsWith("False DaemonSetRefused")
                .contains("memory limit"));
    }

    @Test
    void aNodeThatDiesBeforeTheOperatorRestartsReadsStaleAndLeavesTheTotal() {
        pool("d", "d1", "d2");
        agents.report("d1", measuring(300, Scope.Node));
        agents.report(
                "d2",
                measuring(200, Scope.Node)
                        + ", gpuWatts: 80, gpusMeasured: 1/1, gpus: [{id: GPU-1, state: Working, watts: 80}]");
        eventually(() ->
                assertThat(kube.monitor("d")).extracting("watts", "gpuWatts").containsExactly(500L, 80L));

        operator.kill();
        agents.silence("d2");
        Set<Long> totalsShown = new LinkedHashSet<>();
        operator.start();
        eventually(() -> {
            totalsShown.add(kube.monitor("d").watts());
            assertThat(kube.monitor("d").nodes().stale()).isEqualTo(1);
        });

        assertThat(kube.monitor("d").watts()).isEqualTo(300);
        assertThat(totalsShown).isSubsetOf(500L, 300L);
        eventually(() -> assertThat(kube.kubectl("get npow d2")).containsPattern("d2 +d +Stale *\n"));
        assertThat(kube.monitor("d").gpuWatts()).isNull();
        assertThat(kube.report("d2").gpuWatts()).isNull();
        assertThat(kube.report("d2").gpus()).allMatch(gpu -> gpu.watts() == null);

        agents.report("d2", measuring(250, Scope.Node));
        eventually(() -> assertThat(kube.monitor("d").watts()).isEqualTo(550));
        assertThat(kube.report("d2").reason()).isEqualTo("fine");
        Stream.of("d1", "d2").forEach(agents::silence);
    }

    @Test
    void afterARestartAReportThatIsNotYetDueCountsAtOnce() {
        pool("s", "s1", "s2");
        kube.patch(PowerMonitor.class, "s", "{spec: {reportIntervalSeconds: 300}}");
        agents.report("s1", measuring(300, Scope.Node));
        agents.report("s2", measuring(200, Scope.Node));
        eventually(() -> {
            assertThat(kube.monitor("s").watts()).isEqualTo(500);
            assertThat(kube.kubectl("get npow s2 -o jsonpath={.spec.settings.reportIntervalSeconds}"))
                    .isEqualTo("300");
        });
        agents.silence("s2");

        operator.kill();
        agents.report("s1", measuring(100, Scope.Node));
        operator.start();

        eventually(() -> assertThat(kube.monitor("s").watts()).isEqualTo(300));
        agents.silence("s1");
    }

    @Test
    void aBudgetFollowsItsRacksAndASilentMemberClearsNothing() {
        pool("f", "f1", "f2", "f3", "f4");
        kube.kubectl("label node f1 f2 rack=r1");
        kube.kubectl("label node f3 rack=r2");
        Map.of("f1", 400, "f2", 400, "f3", 100)
                .forEach((node, watts) -> agents.report(node, measuring(watts, Scope.Node)));
        kube.applyBudget("racks", "{nodeSelector: {pool: f}, perLabel: rack, limitWatts: 1000, holdSeconds: 1}");
        eventually(
                () -> assertThat(kube.kubectl("get powerbudgets"))
                        .containsPattern(
                                "NAME +STATE +WATTS +LIMIT +HEADROOM +WORST +UPDATED +AGE\nracks +Within +800 +1000 +200 +r1 "));

        agents.report("f2", measuring(700, Scope.Node));
        eventually(() ->
                assertThat(kube.kubectl("get powerbudgets")).containsPattern("racks +Over +1100 +1000 +-100 +r1 "));
        eventually(() -> assertThat(kube.events("BudgetOver"))
                .anyMatch(message -> message.startsWith("rack=r1: 1100 W of 1000 W. Who draws it: kubectl")));
        eventually(() -> assertThat(operator.metrics().sum("powermon_budget_state", "r1", "Over"))
                .isEqualTo(1));

        agents.report("f2", measuring(90, Scope.CpuAndMemory));
        eventually(() -> assertThat(kube.kubectl("get powerbudgets -o wide"))
                .containsPattern("racks +Over +490 +1000 +r1 ")
                .contains("at least 490 W", "first f2", "1 selected nodes lack the label rack"));

        agents.report("f2", measuring(300, Scope.Node));
        eventually(() -> assertThat(
                        kube.kubectl("get powerbudget racks -o jsonpath={.status.state},{.status.groups[0].peakWatts}"))
                .isEqualTo("Within,1100"));
        Stream.of("f1", "f2", "f3").forEach(agents::silence);
        kube.kubectl("delete powerbudget racks");
    }

    @Test
    void impossibleFiguresAreInNoSumAndNoPeakAndTheirNodesAreNamed() {
        pool("h", "h1", "h2", "h3");
        kube.applyBudget("h", "{nodeSelector: {pool: h}, limitWatts: 1000}");
        eventually(() -> assertThat(kube.nodePower("h3").getSpec().joinTime()).isNotNull());
        agents.report("h1", measuring(300, Scope.Node));
        agents.report("h2", measuring(Integer.MAX_VALUE, Scope.Node));
        agents.report(
                "h3",
                measuring(200, Scope.Node)
                        + ", energyJoules: %d, energy: {joinTime: '%s'}"
                                .formatted(
                                        Long.MAX_VALUE,
                                        kube.nodePower("h3").getSpec().joinTime()));

        eventually(() -> assertThat(kube.monitor("h").problems())
                .extracting("node", "reason")
                .contains(tuple("h2", "ImpossibleReport"), tuple("h3", "ImpossibleReport")));
        eventually(() -> assertThat(kube.monitor("h"))
                .extracting("watts", "energyJoules")
                .containsExactly(500L, 0L));
        eventually(() -> assertThat(kube.budget("h").groups().get(0))
                .extracting("state", "peakWatts", "firstUncertainNode")
                .containsExactly(PowerBudgetStatus.State.Unknown, 500L, "h2"));
        agents.silenceAll();
        kube.kubectl("delete powerbudget h");
    }

    @Test
    void nodesOnOneHostAreCountedOnce() {
        pool("i", "i1", "i2");
        kube.applyBudget("i", "{nodeSelector: {pool: i}, limitWatts: 1000}");
        for (String node : List.of("i1", "i2")) {
            agents.report(node, measuring(300, Scope.Node));
            kube.kubectl("patch node " + node + " --subresource status --type merge -p "
                    + kube.json("{status: {nodeInfo: {bootID: same}}}"));
        }

        eventually(() -> assertThat(kube.condition("i", "AllNodesMeasured"))
                .contains("SharedHost: i2: it has the boot id of node i1"));
        eventually(() -> assertThat(kube.monitor("i").watts()).isEqualTo(300));
        eventually(() -> assertThat(kube.budget("i"))
                .extracting("state", "watts")
                .containsExactly(PowerBudgetStatus.State.Within, 300L));
        eventually(() -> assertThat(label("i2"))
                .as("so that no second agent accounts the host")
                .isNull());
        agents.silence("i2");
        eventually(() -> assertThat(kube.report("i2").reason()).contains("boot id of node i1"));

        kube.kubectl("delete node i1");
        eventually(() -> assertThat(label("i2")).isEqualTo("i"));
        agents.silenceAll();
        kube.kubectl("delete powerbudget i");
    }

    @Test
    void keplersKindOfTheSameNameIsWarnedOf() {
        pool("g");
        kube.apply("""
                {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: powermonitors.kepler.system.sustainable.computing.io},
                 spec: {group: kepler.system.sustainable.computing.io, scope: Cluster, names: {kind: PowerMonitor, plural: powermonitors},
                        versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}""");

        eventually(() ->
                assertThat(kube.events("KindClash")).singleElement().asString().contains("kubectl get pmon"));
        kube.kubectl("delete crd powermonitors.kepler.system.sustainable.computing.io");
    }

    @Test
    void anOutdatedCrdIsAConditionThoughItLacksFieldsOfTheStatus() {
        kube.client
                .apiextensions()
                .v1()
                .customResourceDefinitions()
                .withName("powermonitors.powermon.io")
                .edit(crd -> {
                    crd.getMetadata().getAnnotations().put(Api.SCHEMA_REVISION_ANNOTATION, "1");
                    var schema = crd.getSpec().getVersions().get(0).getSchema().getOpenAPIV3Schema();
                    schema.getProperties().get("status").getProperties().remove("updateTime");
                    return crd;
                });
        try {
            kube.applyMonitor("o", "{nodeSelector: {pool: o}}");

            eventually(() -> assertThat(kube.condition("o", "Ready")).startsWith("False CrdsOutdated"));
            assertThat(kube.monitor("o").updateTime()).isNull();
        } finally {
            kube.applyCrds(Build.CURRENT);
        }
        eventually(() -> assertThat(kube.condition("o", "Ready")).startsWith("False NoNodes"));
        assertThat(kube.monitor("o").updateTime()).isNotNull();
    }

    @Test
    void objectsFromANewerVersionBlockNothing() {
        kube.changeNodePowerSchema("""
                {op: add, path: ROOT/status/properties/scope/enum/-, value: Gpu},
                {op: add, path: ROOT/status/properties/volts, value: {type: integer}},
                {op: replace, path: ROOT/status/properties/averageWatts, value: {type: string}}""");
        pool("e", "e1", "e2", "e3");
        agents.report("e1", measuring(300, Scope.Node) + ", volts: 230");
        agents.report("e2", "state: Measuring, watts: 900, scope: Gpu");
        agents.report("e3", measuring(500, Scope.Node) + ", averageWatts: lots");

        eventually(() -> assertThat(kube.monitor("e").problems())
                .extracting("node", "reason")
                .containsExactly(tuple("e2", "UnreadableReport"), tuple("e3", "UnreadableReport")));
        eventually(() -> assertThat(kube.monitor("e").watts()).isEqualTo(300));

        agents.report("e3", measuring(500, Scope.Node));
        eventually(() -> assertThat(kube.monitor("e").watts()).isEqualTo(800));
        Stream.of("e1", "e2", "e3").forEach(agents::silence);
    }
}
