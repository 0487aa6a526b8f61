package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.Api;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.e2e.hardware.GpuNode;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.LocalRelease;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Prometheus;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Release, verify, install, scrape, fail over and uninstall, under another name and namespace. */
@Order(2)
class LifeCycleIT extends ClusterStory {
    private static final String VERSION = Build.CURRENT.version();
    private static final String AGENT = "powermon-agent:" + VERSION;
    private static final String UNVERIFIED = "not a signed release";

    private String chart;
    private String agentImage;

    @AutoClose
    LocalRelease release;

    @AutoClose
    GpuNode gpuNode;

    /** The nodes must pull their images. */
    @Override
    Cluster newCluster() {
        return new Cluster(3, List.of());
    }

    private String helm(String words) {
        return cluster.shell.line("helm -n energy " + words);
    }

    /** Shows that the chart needs nothing that git ignores. A source archive has no history, and is as good as a clone. */
    private String chartOfAFreshClone() {
        if (!Files.exists(Project.ROOT.resolve(".git"))) {
            return Project.CHART;
        }
        Path clone = cluster.folder.resolve("clone");
        cluster.shell.run("git", "clone", "--quiet", "file://" + Project.ROOT, clone.toString());
        return clone.resolve("charts/powermon").toString();
    }

    private static String output(Shell.Result result, boolean success) {
        assertThat(result.status() == 0).as(result.output()).isEqualTo(success);
        return result.output();
    }

    /** NAME@DIGEST, which follows cosign's own words. */
    private String verified(String name) throws IOException {
        return output(release.verified("release", name, VERSION), true).strip().replaceFirst("(?s).*\n", "");
    }

    @Test
    @Order(1)
    void aReleaseIsMadeOnlyOfACommitWithItsVersionAndOnlyOnce() throws IOException {
        release = new LocalRelease(cluster);
        Path stray = Files.createFile(release.checkout.resolve("stray"));
        assertThat(output(release.make(), false)).contains("not committed", "?? stray");
        Files.delete(stray);
        release.git("tag v0.0.1");
        assertThat(output(release.make(), false)).contains("the tag v0.0.1 is not the version");
        release.git("tag --delete v0.0.1");
        release.git("tag v" + VERSION);

        String printed = output(release.make(), true);
        agentImage = verified("powermon-agent");
        chart = verified("charts/powermon");
        assertThat(printed.lines()).contains(agentImage, chart);
        assertThat(printed).as("cosign only warns if it cannot reach Sigstore").doesNotContain("sigstore.dev");
        assertThat(release.git("status --porcelain")).isEmpty();

        assertThat(output(release.make(), false)).contains(AGENT + " exists already");
    }

    @Test
    @Order(2)
    void eachImageHasItsSbomAndProvenanceAndOnlyTheReleaseVerifies() throws IOException {
        for (String component : List.of("agent", "meter", "operator")) {
            String image = "powermon-" + component + ":" + VERSION;
            assertThat(output(release.verifySignature(image), true)).contains("cosign/sign");
            assertThat(release.attestation("spdxjson", image).get("packages").findValuesAsText("name"))
                    .contains("powermon-" + component, "jackson-databind", "openjdk", "libc6");
            assertThat(release.attestation("slsaprovenance1", image).toString())
                    .contains(LocalRelease.SOURCE, release.git("rev-parse HEAD"), "/platform/base", "/platform/jdk")
                    .doesNotContain("token");
        }
        assertThat(output(release.verified("other", "powermon-agent", VERSION), false))
                .contains("no matching");

        release.copy("charts/powermon:" + VERSION, "charts/powermon:9.9.9");
        assertThat(output(release.verified("release", "charts/powermon", "9.9.9"), false))
                .contains(UNVERIFIED);
        release.copy("base", AGENT);
        assertThat(output(release.verified("release", "powermon-agent", VERSION), false))
                .contains(UNVERIFIED);
    }

    @Test
    @Order(3)
    void helmAloneInstallsTheSignedImagesDespiteTheMovedTagAndItsTestPasses() throws IOException {
        gpuNode = new GpuNode(Project.NVML_STAND_IN, cluster.folder, "node2");
        assertThat(helm("install watts --plain-http oci://" + chart
                        + " --create-namespace --set operator.replicas=2,logging.format=json,networkPolicy.enabled=true,dashboard.enabled=true,agent.podMetrics=true "
                        + QUICK))
                .contains("kubectl get powermonitors");
        startAudits();
        awaitHealthy();
        assertThat(cluster.report("node1").watts()).isEqualTo(NodeHardware.WATTS);
        assertThat(cluster.pods("agent"))
                .map(pod -> pod.getStatus().getContainerStatuses().get(0).getImageID())
                .containsOnly(agentImage);
        assertThat(helm("get manifest watts")).containsPattern(LocalRelease.SOURCE + "/blob/\\w+/docs/overload.md");

        assertThat(helm("test watts --logs"))
                .containsPattern("TEST SUITE: +powermon-test\n(.*\n){2}Phase: +Succeeded")
                .contains("CpuAndMemoryOnly, 1 node: node2", "Unmeasured, 1 node: node3", "PASSED WITH");
        for (Pod pod :
                List.of(cluster.agentOn("node1"), cluster.pods("operator").get(0))) {
            assertThat(Samples.of(cluster.kubectl(
                            "-n energy logs " + pod.getMetadata().getName())))
                    .isNotEmpty()
                    .allMatch(line -> line.has("message"));
        }
        cluster.kubectl("create clusterrolebinding viewer --clusterrole view --user viewer");
        assertThat(cluster.kubectl("get npow --as viewer")).contains("node1");
    }

    @Test
    @Order(4)
    void prometheusScrapesItAndEveryDashboardQueryReturnsData() throws IOException {
        cluster.apply("""
                {apiVersion: v1, kind: Pod, metadata: {name: trainer}, spec: {containers: [
                  {name: main, image: 'localhost/pause:1', resources: {limits: {%s: 1}}}]}}""".formatted(GpuNode.WHOLE));
        cluster.kubectl("label node node1 rack=a");
        cluster.apply(Kube.resource("PowerBudget", "racks", "{perLabel: rack, limitWatts: 300}"));
        JsonNode dashboard = Samples.parse(cluster.client
                .configMaps()
                .inNamespace("energy")
                .withName("powermon-dashboard")
                .require()
                .getData()
                .get("powermon.json"));
        try (var prometheus = new Prometheus(cluster)) {
            assertThat(dashboard.findValuesAsText("expr")).hasSizeGreaterThan(9);
            dashboard.findValuesAsText("expr").forEach(query -> {
                String expanded = query.replace("$monitor", MONITOR)
                        .replace("$namespace", "default")
                        .replace("$__rate_interval", "1m")
                        .replace("$__range", "1h");
                eventually(() ->
                        assertThat(prometheus.query(expanded)).as(expanded).isNotEmpty());
            });
            eventually(() -> {
                assertThat(prometheus.value("sum(up)")).isEqualTo(5);
                assertThat(prometheus.value("powermon_monitor_power_watts{scope='Node'}"))
                        .isEqualTo(NodeHardware.WATTS);
                assertThat(prometheus.value("powermon_monitor_gpu_power_watts"))
                        .isEqualTo(GpuNode.BUSY_WATTS + GpuNode.IDLE_WATTS);
                assertThat(prometheus.value("powermon_gpu_held_ratio{holder_pod='trainer'}"))
                        .as("with accounting off")
                        .isEqualTo(1);
                assertThat(prometheus.value(
                                "powermon_pod_power_watts{namespace='default', pod='trainer', component='gpu'}"))
                        .isCloseTo(GpuNode.BUSY_WATTS, within(2.0));
                assertThat(prometheus.value("sum(powermon_pod_power_watts{node='node1'})"))
                        .isCloseTo(NodeHardware.WATTS, within(0.01));
                assertThat(prometheus.value("kepler_platform_watts{node_name='node1'}"))
                        .isEqualTo(NodeHardware.WATTS);
                assertThat(prometheus.value("ipmi_dcmi_power_consumption_watts{instance='node1'}"))
                        .isEqualTo(NodeHardware.WATTS);
                assertThat(prometheus.query("node_rapl_package_joules_total{instance='node2'}"))
                        .hasSize(2);
                assertThat(prometheus.value("ALERTS{alertname='PowermonBudgetOver', group='a'}"))
                        .isEqualTo(1);
            });
        }
        for (Pod pod : Stream.concat(cluster.pods("agent").stream(), cluster.pods("operator").stream())
                .toList()) {
            int port = pod.getSpec().getContainers().get(0).getPorts().get(0).getContainerPort();
            cluster.shell.feed(
                    cluster.curl("http://" + pod.getStatus().getPodIP() + ":" + port + "/metrics"),
                    "promtool",
                    "check",
                    "metrics");
        }
    }

    @Test
    @Order(5)
    void killingTheLeaderHandsOverAndRestartsNoAgent() throws IOException {
        Set<String> agents = cluster.agentProcesses();
        var lease = cluster.client.leases().inNamespace("energy").withName("powermon-operator");
        var before = lease.require().getSpec();
        Pod leader = cluster.client
                .pods()
                .inNamespace("energy")
                .withName(before.getHolderIdentity())
                .require();
        // Frozen, it can neither free the lease nor come back to it.
        cluster.setFrozen(leader, true);
        try {
            eventually(() ->
                    assertThat(lease.require().getSpec().getHolderIdentity()).isNotEqualTo(before.getHolderIdentity()));
            System.out.println("leader handover took "
                    + Duration.between(
                            before.getRenewTime(), lease.require().getSpec().getAcquireTime()));
            node1.bmc.setWatts(400);
            eventually(
                    () -> assertThat(cluster.monitor(MONITOR).topNodes().get(0).watts())
                            .isEqualTo(400));
        } finally {
            cluster.setFrozen(leader, false);
        }
        assertThat(cluster.agentProcesses()).isEqualTo(agents);
    }

    @Test
    @Order(6)
    void uninstallingLeavesNothingRunningAndReinstallingResumesTheTotals() {
        cluster.applyMonitor("own", "{nodeSelector: {kubernetes.io/hostname: node3}}");
        eventually(() -> assertThat(cluster.monitor("own").nodes().total()).isEqualTo(1));

        eventually(() ->
                assertThat(cluster.budget("racks").groups().get(0).peakWatts()).isGreaterThanOrEqualTo(400));
        node1.bmc.setWatts(NodeHardware.WATTS);
        long peak = cluster.budget("racks").groups().get(0).peakWatts();
        cluster.patch(PowerBudget.class, "racks", "{spec: {taint: {effect: NoSchedule}}}");
        cluster.kubectl("taint node node1 example.com/other:PreferNoSchedule");
        eventually(() -> assertThat(cluster.kubectl("get node node1 -o yaml")).contains(Api.BUDGET_TAINT));
        helm("uninstall watts");
        assertThat(cluster.kubectl("get nodes -o yaml"))
                .contains("example.com/other")
                .doesNotContain(Api.BUDGET_TAINT);
        eventually(() -> assertThat(cluster.kubectl("get pods,daemonsets,deployments,jobs,leases -n energy"))
                .startsWith("No resources found"));
        assertThat(cluster.kubectl("get nodes --show-labels")).doesNotContain(Api.MONITOR_LABEL);
        assertThat(cluster.kubectl("get clusterroles,clusterrolebindings,validatingadmissionpolicies"))
                .doesNotContain("powermon");
        assertThat(cluster.report("node1"))
                .extracting("state", "watts")
                .containsExactly(NodePowerStatus.State.Unmonitored, null);
        assertThat(cluster.condition("own", "Ready")).startsWith("False Uninstalled");
        assertThat(cluster.kubectl("get powerbudgets")).containsPattern("racks +Over +300 +a ");
        assertThat(cluster.budget("racks").groups().get(0).recentPeaks().weekWatts())
                .isEqualTo(peak);

        cluster.kubectl("delete pmon own");
        chart = chartOfAFreshClone();
        cluster.loadImages(Build.CURRENT);
        cluster.shell.line(
                "helm install powermon " + chart + " -n " + Project.NAMESPACE + " --create-namespace " + QUICK);
        awaitHealthy();
        assertEnergyContinues();
        eventually(() -> assertThat(cluster.budget("racks").groups().get(0))
                .extracting("watts", "peakWatts", "recentPeaks.dayWatts")
                .containsExactly((long) NodeHardware.WATTS, peak, peak));
    }

    @Test
    @Order(7)
    void anImageThatCannotBeHadIsAConditionAndStopsAtOneNode() {
        cluster.shell.line("helm upgrade powermon " + chart + " -n " + Project.NAMESPACE
                + " --set agent.image.tag=missing,image.pullPolicy=Never " + QUICK);

        eventually(() -> assertThat(cluster.condition(MONITOR, "AgentsRunning"))
                .startsWith("False ImagePullFailed")
                .contains("powermon-agent:missing")
                .doesNotContain("more)"));
    }
}
