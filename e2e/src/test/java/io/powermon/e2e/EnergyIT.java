package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.e2e.hardware.NodeLoad;
import io.powermon.e2e.hardware.SimulatedRapl;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.ledger.testing.Table;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real Jobs on real kubelets, on a node whose simulated power follows its load. */
@Tag("cluster")
@Order(4)
class EnergyIT {
    private static final int IDLE_WATTS = 60;

    /** What the simulator knew at one moment. The Job is the node's only best-effort pod. */
    private record Truth(double joules, double nodeCpuSeconds, double jobCpuSeconds) {}

    @AutoClose
    final Cluster cluster = new Cluster();

    private final Page page = new Page();
    private final List<Truth> truths = new CopyOnWriteArrayList<>();

    @Test
    void jobsGetTheEnergyThatTheyCaused() throws Exception {
        var load = new NodeLoad(cluster.folder, "node1", IDLE_WATTS, 200);
        try (var rapl = new SimulatedRapl(cluster.hardware("node1"), IDLE_WATTS)) {
            rapl.setPower(load);
            cluster.shell.run("cluster", "volume", cluster.folder.toString(), "node3");
            cluster.shell.line("helm install powermon charts/powermon --create-namespace -n " + Project.NAMESPACE
                    + " --set accounting.enabled=true,accounting.annotateJobs=true,defaultMonitor.spec.sampleIntervalSeconds=1"
                    + ",defaultMonitor.spec.nodeSelector.kubernetes\\.io/hostname=node1,defaultMonitor.spec.accounting.idleCpuAndMemoryWatts="
                    + IDLE_WATTS);
            eventually(
                    () -> assertThat(cluster.condition("default", "Accounting")).startsWith("True"));
            eventually(() -> assertThat(cluster.report("node1").watts()).isNotNull());
            try (Daemon forward = forwardWithOnlyThePageRole()) {
                twoPodsAtThreeToOne();
                aJobAlone(rapl, load);
            }
            theLedgerOutlivesAnUninstall();
        }
    }

    private Daemon forwardWithOnlyThePageRole() {
        cluster.kubectl("-n " + Project.NAMESPACE + " create rolebinding viewer --role powermon-page --user viewer");
        eventually(() -> cluster.kubectl("-n " + Project.NAMESPACE + " --as viewer get deployment powermon-operator"));
        return new Daemon(
                cluster.folder.resolve("logs/forward.log"),
                unused -> cluster.shell.builder(
                        "kubectl",
                        "-n",
                        Project.NAMESPACE,
                        "--as",
                        "viewer",
                        "port-forward",
                        "deployment/powermon-operator",
                        page.port() + ":8090"));
    }

    /** It ends after that much CPU time, however busy the machine is. */
    private void burn(String name, int cpuSeconds, String resources) {
        String loop = Cluster.CGROUP_V2
                ? "while read _ micros </sys/fs/cgroup/cpu.stat; [ $micros -lt %d000000 ]; do :; done"
                : "while read nanos </sys/fs/cgroup/cpuacct/cpuacct.usage; [ $nanos -lt %d000000000 ]; do :; done";
        cluster.apply("""
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {nodeName: node1, restartPolicy: Never, containers: [
                  {name: burn, image: 'localhost/powermon-agent:0.1.0', resources: %s, command: [sh, -c, '%s']}]}}}}""".formatted(name, resources, loop.formatted(cpuSeconds)));
    }

    /** The annotation comes once the Job's last period is in. */
    private Table rowOf(String job, String idle) {
        eventually(() -> assertThat(cluster.client
                        .batch()
                        .v1()
                        .jobs()
                        .inNamespace("default")
                        .withName(job)
                        .require()
                        .getMetadata()
                        .getAnnotations())
                .containsKey("powermon.io/energy-joules"));
        return page.report("by=workload&idle=" + idle).where("kind", "Job").where("workload", job);
    }

    private void twoPodsAtThreeToOne() {
        burn("three", 12, "{limits: {cpu: 750m}}");
        burn("one", 4, "{limits: {cpu: 250m}}");

        double ratio = rowOf("three", "apart").sum("active_kwh")
                / rowOf("one", "apart").sum("active_kwh");
        System.out.printf("CPU time at 3:1 got active energy at %.3f:1%n", ratio);
        assertThat(ratio).isCloseTo(3, withinPercentage(5));
    }

    private void aJobAlone(SimulatedRapl rapl, NodeLoad load) {
        rapl.setPower(() -> {
            truths.add(new Truth(rapl.joules(), load.cpuSeconds(""), load.cpuSeconds("kubepods/besteffort")));
            return load.getAsDouble();
        });
        eventually(() -> assertThat(truths).isNotEmpty());
        burn("alone", 25, "{}");
        long joules = rowOf("alone", "shared").joules();

        rapl.setPower(load);
        List<Truth> all = List.copyOf(truths);
        // Its run is its burning, without the few milliseconds that make its sandbox.
        Truth start = all.stream()
                .filter(truth -> truth.jobCpuSeconds < all.get(0).jobCpuSeconds + 0.1)
                .reduce((earlier, later) -> later)
                .orElseThrow();
        Truth end = all.stream()
                .filter(truth -> truth.jobCpuSeconds > all.get(all.size() - 1).jobCpuSeconds - 0.02)
                .findFirst()
                .orElseThrow();
        double systemShare =
                1 - (end.jobCpuSeconds - start.jobCpuSeconds) / (end.nodeCpuSeconds - start.nodeCpuSeconds);
        double expected = (end.joules - start.joules) * (1 - systemShare);
        System.out.printf(
                "a Job alone got %d J of the simulator's %.0f J, after the system's %.1f%%%n",
                joules, expected, 100 * systemShare);
        assertThat((double) joules).isCloseTo(expected, withinPercentage(2));
    }

    private void theLedgerOutlivesAnUninstall() {
        cluster.kubectl("delete jobs --all");
        cluster.shell.line("helm uninstall powermon -n " + Project.NAMESPACE);
        cluster.shell.line(
                "helm install powermon charts/powermon --set accounting.enabled=true,defaultMonitor.enabled=false -n "
                        + Project.NAMESPACE);
        cluster.kubectl("-n " + Project.NAMESPACE + " rollout status deployment/powermon-operator");
        cluster.kubectl("-n " + Project.NAMESPACE + " delete rolebinding viewer");
        try (Daemon forward = forwardWithOnlyThePageRole()) {
            eventually(() -> assertThat(page.report("by=workload").workloads())
                    .contains("default/Job/one", "default/Job/three", "default/Job/alone"));
        }
    }
}
