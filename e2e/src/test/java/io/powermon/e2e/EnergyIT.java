package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.hardware.GpuNode;
import io.powermon.e2e.hardware.NodeLoad;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.hardware.SimulatedBmc.Answer;
import io.powermon.e2e.hardware.SimulatedRapl;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Real Jobs on real kubelets, on nodes whose simulated power follows their load. node2 has GPUs, and node4 only Redfish. */
@Tag("cluster")
@Isolated("its figures are held to 2%, which agents and kubelets that wait for a core cannot meet")
class EnergyIT {
    private static final int IDLE_WATTS = 60;
    private static final int IDLE_WATTS_BESIDE_GPUS = 10;
    private static final int REDFISH_JOB_CPU_SECONDS = 15;
    private static final String GPU_JOULES = "powermon.io/gpu-energy-joules";

    /** What the simulator knew at one moment. The Job is the node's only best-effort pod. */
    private record Truth(double joules, double nodeCpuSeconds, double jobCpuSeconds) {}

    @AutoClose
    final Cluster cluster = new Cluster(4);

    private final Page page = new Page();
    private final ClusterBills bills = new ClusterBills(cluster, page);
    private final ClusterOverload overload = new ClusterOverload(cluster, page);
    private final List<Truth> truths = new CopyOnWriteArrayList<>();

    @Test
    void jobsGetTheEnergyThatTheyCaused() throws Exception {
        var load = new NodeLoad(cluster.folder, "node1", IDLE_WATTS, 200);
        try (var rapl = new SimulatedRapl(cluster.hardware("node1"), IDLE_WATTS);
                var reservedNode = new SimulatedRapl(cluster.hardware("node3"), IDLE_WATTS);
                var gpuNode = new GpuNode(Project.NVML_STAND_IN, cluster.folder, "node2");
                var ipmi = new DriverStandIn(cluster.hardware("node2"), bmcOf(gpuNode));
                var redfish = new RedfishNode(cluster)) {
            rapl.setPower(load);
            reservedNode.setPower(new NodeLoad(cluster.folder, "node3", IDLE_WATTS, 200));
            bills.giveNamespaceTo("optics");
            cluster.shell.run("cluster", "volume", cluster.folder.toString(), "node3");
            cluster.shell.line("helm install powermon charts/powermon --create-namespace -n " + Project.NAMESPACE
                    + " --set accounting.enabled=true,accounting.annotateJobs=true,defaultMonitor.spec.sampleIntervalSeconds=1"
                    + ",defaultMonitor.spec.nodeSelector.kubernetes\\.io/hostname=node1,defaultMonitor.spec.accounting.idleCpuAndMemoryWatts="
                    + IDLE_WATTS + "," + ClusterBills.CHART_VALUES + "," + RedfishNode.CHART_VALUES);
            cluster.applyMonitor(
                    "reserved",
                    "{nodeSelector: {kubernetes.io/hostname: node3}, accounting: {idleCpuAndMemoryWatts: %d}}"
                            .formatted(IDLE_WATTS));
            Future<?> redfishJob = startRedfishJobAfterKills(redfish);
            cluster.applyMonitor(
                    "gpus",
                    "{nodeSelector: {kubernetes.io/hostname: node2}, sampleIntervalSeconds: 1, reportIntervalSeconds: 2, accounting: {idleWatts: %d}}"
                            .formatted(IDLE_WATTS_BESIDE_GPUS + 2 * GpuNode.IDLE_WATTS));
            eventually(
                    () -> assertThat(cluster.condition("default", "Accounting")).startsWith("True"));
            eventually(() -> assertThat(cluster.report("node1").watts()).isNotNull());
            try (Daemon forward = forwardWithOnlyThePageRole()) {
                eventually(() -> assertThat(cluster.report("node3").watts()).isNotNull());
                bills.startReservingPodsOn("node3");
                startGpuJobs();
                Future<?> overloaded = inBackground(overload::thePodIsNamedAndNewWorkWaitsUntilTheJobHasEnded);
                twoPodsAtThreeToOne();
                bills.giveNamespaceTo("lasers");
                bills.backUp();
                aJobAlone(rapl, load);
                relabellingChangedOnlyLaterEnergy();
                aJobGetsTheGpuThatItHolds(gpuNode);
                twoHoldersOfATimeSlicedGpuAddUpToIt(gpuNode);
                redfishJob.get();
                aJobOnANodeWithOnlyRedfish();
                bills.aSleepingPodPaysForWhatItReserved();
                bills.aLoadedPriceGivesTheCostOf("alone");
                bills.aTenantExportsThroughTheService();
                overloaded.get();
                overload.theHistoryIsTheSimulators();
                bills.aRestoreGoesBackToTheBackup("three", "alone");
            }
            theLedgerOutlivesAnUninstall();
            assertThat(redfish.openSessions()).isZero();
        }
    }

    private SimulatedBmc bmcOf(GpuNode node) throws IOException {
        var load = new NodeLoad(cluster.folder, "node2", IDLE_WATTS_BESIDE_GPUS, 200);
        var bmc = new SimulatedBmc();
        bmc.setPower(() -> Answer.watts(overload.noteAnswer((int) (load.getAsDouble() + node.gpus.watts()))));
        return bmc;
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
                                page.port() + ":8090"))
                .mayExit(); // it ends with the operator's pod
    }

    /** It ends after that much CPU time, however busy the machine is. */
    private void burn(String name, int cpuSeconds, String resources) {
        startJob(name, "node1", resources, burning(cpuSeconds));
    }

    private static String burning(int cpuSeconds) {
        String loop = Cluster.CGROUP_V2
                ? "while read _ micros </sys/fs/cgroup/cpu.stat; [ $micros -lt %d000000 ]; do :; done"
                : "while read nanos </sys/fs/cgroup/cpuacct/cpuacct.usage; [ $nanos -lt %d000000000 ]; do :; done";
        return loop.formatted(cpuSeconds);
    }

    private void startJob(String name, String node, String resources, String script) {
        cluster.apply("""
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {nodeName: %s, restartPolicy: Never, containers: [
                  {name: burn, image: '%s', resources: %s, command: [sh, -c, '%s']}]}}}}""".formatted(name, node, Build.CURRENT.image("agent"), resources, script));
    }

    private Map<String, String> annotations(String job) {
        return cluster.client
                .batch()
                .v1()
                .jobs()
                .inNamespace("default")
                .withName(job)
                .require()
                .getMetadata()
                .getAnnotations();
    }

    /** The annotation comes once the Job's last period is in. */
    private Table rowOf(String job, String idle) {
        eventually(() -> assertThat(annotations(job)).containsKey("powermon.io/energy-joules"));
        return page.report("by=workload&idle=" + idle).where("kind", "Job").where("workload", job);
    }

    private void twoPodsAtThreeToOne() {
        burn("three", 36, "{limits: {cpu: 750m}}");
        burn("one", 12, "{limits: {cpu: 250m}}");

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

    private void relabellingChangedOnlyLaterEnergy() {
        assertThat(bills.joulesOfTeamOn("node1", "optics"))
                .isEqualTo(rowOf("one", "shared").joules()
                        + rowOf("three", "shared").joules());
        assertThat(bills.joulesOfTeamOn("node1", "lasers"))
                .isEqualTo(rowOf("alone", "shared").joules());
    }

    /** They run while node1's Jobs do, and so add no time. */
    private void startGpuJobs() {
        eventually(() -> assertThat(cluster.report("node2").gpuWatts()).isEqualTo(2 * GpuNode.IDLE_WATTS));
        eventually(() -> assertThat(cluster.client
                        .nodes()
                        .withName("node2")
                        .require()
                        .getStatus()
                        .getAllocatable())
                .containsKeys(GpuNode.WHOLE, GpuNode.SHARED));
        overload.addBudget();
        startJob("train", "node2", "{limits: {%s: 1}}".formatted(GpuNode.WHOLE), "sleep 80");
        startJob("compile", "node2", "{limits: {cpu: 250m}}", burning(4));
        startJob("long-slice", "node2", "{limits: {%s: 1}}".formatted(GpuNode.SHARED), "sleep 45");
        startJob("short-slice", "node2", "{limits: {%s: 1}}".formatted(GpuNode.SHARED), "sleep 20");
    }

    /** The report and the annotation must agree. */
    private double gpuJoulesOf(String job) {
        double reported = rowOf(job, "apart").sum("gpu_kwh") * 3.6e6;
        assertThat(Double.parseDouble(annotations(job).getOrDefault(GPU_JOULES, "0")))
                .isCloseTo(reported, within(4.0));
        return reported;
    }

    private void aJobGetsTheGpuThatItHolds(GpuNode node) {
        double joules = gpuJoulesOf("train");
        double known = node.joulesWhileHeld(node.whole());
        System.out.printf("a Job with a GPU got %.0f J of the simulator's %.0f J%n", joules, known);
        assertThat(known).isGreaterThan(79 * GpuNode.BUSY_WATTS);
        assertThat(joules).isCloseTo(known, withinPercentage(2));
        assertThat((double) rowOf("train", "apart").joules()).isCloseTo(known, withinPercentage(2));

        assertThat(gpuJoulesOf("compile")).isZero();
        long compile = rowOf("compile", "apart").joules();
        System.out.printf("4 CPU-seconds at 200 W beside it got %d J%n", compile);
        assertThat(compile).as("its GPU neighbours drew 12,000 J meanwhile").isBetween(400L, 4000L);
    }

    private void twoHoldersOfATimeSlicedGpuAddUpToIt(GpuNode node) {
        double longer = gpuJoulesOf("long-slice");
        double shorter = gpuJoulesOf("short-slice");
        double known = node.joulesWhileHeld(node.shared());
        System.out.printf("two time slices got %.0f J and %.0f J of the simulator's %.0f J%n", longer, shorter, known);
        assertThat(longer + shorter).isCloseTo(known, withinPercentage(2));
        assertThat(shorter)
                .as("half of the GPU for 20 s, and for the seconds that its pod takes to start and stop")
                .isBetween(19.0 * GpuNode.BUSY_WATTS / 2, 30.0 * GpuNode.BUSY_WATTS / 2);
    }

    /** For steps that mostly wait. */
    private static Future<?> inBackground(ThrowingRunnable steps) {
        var task = new FutureTask<>(() -> {
            try {
                steps.run();
                return null;
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            }
        });
        new Thread(task).start();
        return task;
    }

    private Future<?> startRedfishJobAfterKills(RedfishNode node) {
        return inBackground(() -> {
            node.assertKillsLoseAndDoubleNothing();
            node.followLoad();
            startJob("redfish", RedfishNode.NAME, "{limits: {cpu: 250m}}", burning(REDFISH_JOB_CPU_SECONDS));
        });
    }

    private void aJobOnANodeWithOnlyRedfish() {
        double joules = rowOf("redfish", "apart").sum("active_kwh") * 3.6e6;
        double known = REDFISH_JOB_CPU_SECONDS * RedfishNode.WATTS_PER_CPU;
        System.out.printf("a Job measured by Redfish got %.0f J of the simulator's %.0f J%n", joules, known);
        assertThat(joules).isCloseTo(known, withinPercentage(5));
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
                    .contains("default/Job/one", "default/Job/three"));
            eventually(overload::theIncidentAndItsHistoryHaveSurvived);
        }
    }
}
