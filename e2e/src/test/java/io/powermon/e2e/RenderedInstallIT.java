package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.rig.Project;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Install, change and remove with {@code helm template} and kubectl, as Argo CD and many pipelines do. */
@Order(5)
class RenderedInstallIT extends ClusterStory {
    private static final String IN_NAMESPACE = "-n " + Project.NAMESPACE + " ";
    private static final String EXTRAS = """
            commonAnnotations: {note: 'costs $(POWERMON_NAMESPACE), ${some} $$'}
            operator:
              extraEnv: [{name: TEAM, value: hpc}]
              extraVolumes: [{name: scratch, emptyDir: {}}]
              extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
              extraContainers: [{name: sidecar, image: 'localhost/pause:1'}]
            agent:
              extraEnv: [{name: TEAM, value: nodes}]
              extraVolumes: [{name: scratch, emptyDir: {}}]
              extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
              extraContainers: [{name: sidecar, image: 'localhost/pause:1'}]
            """;

    private String render(String values) {
        return cluster.shell.feed(
                values,
                ("helm template powermon charts/powermon -f - " + IN_NAMESPACE + QUICK + ",accounting.enabled=true")
                        .split(" "));
    }

    private void apply(String yaml) {
        cluster.shell.feed(yaml, "kubectl", "apply", "-f", "-");
    }

    private String exec(String workload, String script) {
        return cluster.shell.run("kubectl", "-n", Project.NAMESPACE, "exec", workload, "--", "sh", "-c", script);
    }

    private void assertTheClaimStays() {
        assertThat(cluster.kubectl(IN_NAMESPACE + "get pvc powermon-ledger")).contains("Bound");
    }

    @Test
    @Order(1)
    void itInstallsAndLoadsItsNativeLibrariesFromTheImages() {
        cluster.kubectl("apply --server-side -f crds/");
        cluster.kubectl("wait --for condition=Established crd --all");
        cluster.kubectl("create namespace " + Project.NAMESPACE);
        cluster.shell.line("cluster volume " + cluster.folder + " node3");
        apply(render(""));
        startAudits();

        awaitHealthy();
        eventually(() -> assertThat(cluster.condition(MONITOR, "Accounting")).startsWith("True"));
        assertThat(exec("deployment/powermon-operator", "cat /proc/1/maps")).contains("/opt/java/lib/libsqlitejdbc.so");
        assertThat(exec(cluster.agentOn("node1").getMetadata().getName(), "cat /proc/1/maps"))
                .contains("/opt/powermon/lib/native/");
    }

    @Test
    @Order(2)
    void changedValuesReachBothPodsAsTheyWereWritten() {
        apply(render(EXTRAS));

        eventually(() -> assertThat(cluster.pods("agent")).hasSize(3).allSatisfy(pod -> {
            assertThat(pod.getSpec().getContainers()).extracting("name").containsExactly("agent", "sidecar");
            assertThat(pod.getMetadata().getAnnotations())
                    .containsEntry("note", "costs $(POWERMON_NAMESPACE), ${some} $$");
        }));
        awaitHealthy();
        String script = "touch /scratch/file && echo team $TEAM";
        assertThat(exec("deployment/powermon-operator", script)).contains("team hpc");
        assertThat(exec("daemonset/powermon-agent-default", script)).contains("team nodes");
        assertThat(cluster.pods("operator").get(0).getSpec().getContainers()).hasSize(2);
        assertEnergyContinues();
    }

    @Test
    @Order(3)
    void deletingTheRenderedChartKeepsTheClaim() {
        cluster.applyMonitor("own", "{nodeSelector: {kubernetes.io/hostname: node1}, reportIntervalSeconds: 2}");
        eventually(() -> assertThat(cluster.condition("own", "Ready")).startsWith("True"));

        assertThat(cluster.shell.refusal(render(EXTRAS), "kubectl", "delete", "-f", "-"))
                .contains("the claim holds the energy ledger");
        assertTheClaimStays();
    }

    @Test
    @Order(4)
    void theRemovalLeavesOnlyTheClaimAndNoMonitorThatSaysTrue() {
        String removal = render(EXTRAS + "uninstall: {run: true}");
        cluster.kubectl(IN_NAMESPACE + "delete job powermon-uninstall --ignore-not-found");
        apply(removal);
        cluster.kubectl(IN_NAMESPACE + "wait job/powermon-uninstall --for condition=Complete --timeout 10m");
        cluster.shell.feed(removal, "kubectl", "delete", "--ignore-not-found", "-f", "-");

        assertTheClaimStays();
        assertThat(cluster.condition("own", "Ready")).startsWith("False Uninstalled");
        eventually(() -> assertThat(cluster.kubectl(IN_NAMESPACE + "get pods,daemonsets,deployments,jobs,leases"))
                .startsWith("No resources found"));
        assertThat(cluster.kubectl(
                        "get nodes,clusterroles,clusterrolebindings,validatingadmissionpolicies --show-labels"))
                .doesNotContain("powermon");
    }
}
