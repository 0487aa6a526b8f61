package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.NodePowerStatus.SourceState;
import io.powermon.api.Scope;
import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.hardware.NvmlAnswer;
import io.powermon.e2e.hardware.PodResourcesServer;
import io.powermon.e2e.hardware.SimulatedGpu;
import io.powermon.e2e.hardware.SimulatedGpu.Call;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.GpuAgent;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The shipped agent on the NVML stand-in, with a real API server and no operator. The numbered tests, here and in
 * {@link GpuReadIT}, are the 12 ways in which NVIDIA's GPUs and their monitors are reported to misbehave.
 */
@Tag("api")
@Order(3)
class GpuIT extends Story {
    /** So little that a total which is a few seconds old is still nearly exact. */
    private static final int QUIET_WATTS = 2;

    private ControlPlane kube;
    private GpuAgent agent;
    private SimulatedGpus gpus;
    private BusyPods pods;

    /** It takes the faults that end a process, while the other agent warms up. */
    private GpuAgent victim;

    /** It rests, and learns its idle baseline while the other tests run. */
    private GpuAgent resting;

    private BusyPods restingCgroups;

    @BeforeAll
    void start() throws IOException {
        kube = ControlPlane.withChart("accounting.enabled=true");
        pods = new BusyPods(kube.hostRoot("eight"));
        agent = new GpuAgent(kube, "eight", 8);
        gpus = agent.gpus;
        gpus.all().forEach(gpu -> gpu.setWatts(QUIET_WATTS + gpu.minor()));
        victim = new GpuAgent(kube, "victim", 2);
        victim.gpus.installDriver(SimulatedGpus.VERSION);
        restingCgroups = new BusyPods(kube.hostRoot("resting"));
        resting = new GpuAgent(kube, "resting", 1);
        resting.gpus.installDriver(SimulatedGpus.VERSION);
        kube.patch(NodePower.class, resting.node, "{spec: {accounting: {}}}");
    }

    @AfterAll
    void stop() throws IOException {
        try {
            pods.close();
            agent.close();
            victim.close();
            restingCgroups.close();
            resting.close();
        } finally {
            kube.close();
        }
    }

    /** The true energy that the agent has not counted. It only grows, unless the agent makes energy up. */
    private double uncounted(SimulatedGpu gpu) throws IOException {
        double counted = agent.metric("energy_joules_total", gpu);
        return gpu.joules() - counted;
    }

    private static void restart(GpuAgent whose) {
        assertThat(whose.process.terminate()).isZero();
        whose.process.start();
    }

    @Test
    @Order(1)
    void leakedNvidiaHandlesAreDriftAndStopAtTheLimit() throws IOException {
        victim.awaitTrueWatts();
        victim.gpus.setLeaking(true);

        victim.awaitNoWatts("leaked 3 handles");
        long sessions = victim.gpus.sessions();
        assertThat(victim.report().handles().device()).isEqualTo(3);
        assertThat(victim.process.log()).contains("handle drift");
        victim.assertMonitorsNode();
        assertThat(victim.gpus.sessions()).isEqualTo(sessions);
    }

    @Test
    @Order(2)
    void misbehaviour08_slowSessionsAreSpacedOutWithAReason() {
        victim.gpus.setLeaking(false);
        victim.gpus.all().forEach(gpu -> gpu.setPersistent(false));
        victim.gpus.setInitTime(Duration.ofMillis(1200));
        restart(victim);

        eventually(
                () -> assertThat(victim.reportOf(victim.gpus.get(0)).reason()).contains("turn persistence mode on"));
        long sessions = victim.gpus.sessions();
        assertThat(kube.awaitReports(victim.node, 3).gpuWatts()).isCloseTo(2 * SimulatedGpu.IDLE_WATTS, within(5));
        assertThat(victim.gpus.sessions()).isEqualTo(sessions);
        victim.gpus.setInitTime(Duration.ZERO);
    }

    @Test
    @Order(3)
    void afterACrashInsideNvmlGpusStayOffWithAReasonAndTheNodeIsStillMonitored() throws IOException {
        long joules = victim.reportOf(victim.gpus.get(0)).energyJoules();
        victim.gpus.get(1).answer(Call.ENERGY, NvmlAnswer.SEGFAULT);
        restart(victim);
        assertThat(victim.process.awaitExit()).isNotZero();
        assertThat(victim.process.log()).contains("SIGSEGV", "libnvidia-ml");
        long sessions = victim.gpus.sessions();

        victim.process.start();

        victim.awaitNoWatts("the last agent ended inside NVML");
        victim.assertMonitorsNode();
        assertThat(victim.gpus.sessions()).isEqualTo(sessions);
        assertThat(victim.reportOf(victim.gpus.get(0)).energyJoules())
                .as("under its UUID")
                .isGreaterThanOrEqualTo(joules);
        assertThat(victim.metric("energy_joules_total", victim.gpus.get(0))).isGreaterThanOrEqualTo((double) joules);
    }

    @Test
    @Order(4)
    void aRebootEndsThatPauseAndGpusKeepTheirIdsAndTotalsWhileTheDriverIsLate() throws IOException {
        SimulatedGpu gpu = victim.gpus.get(0);
        long joules = victim.reportOf(gpu).energyJoules();
        Path host = kube.hostRoot(victim.node);
        victim.process.kill();
        Files.writeString(host.resolve("proc/sys/kernel/random/boot_id"), "boot-2\n");
        Files.delete(host.resolve("sys/module/nvidia"));
        victim.gpus.get(1).answer(Call.ENERGY, NvmlAnswer.SUCCESS);
        victim.process.start();

        victim.awaitNoWatts("driver is not loaded");
        assertThat(victim.reportOf(gpu).energyJoules()).isEqualTo(joules);

        double drawn = gpu.joules();
        victim.gpus.installDriver("580.65.06");
        victim.awaitTrueWatts();
        assertThat(victim.reportOf(gpu).energyJoules() - joules).isBetween(1L, (long) (gpu.joules() - drawn));
        victim.process.kill();
    }

    @Test
    @Order(5)
    void aDriverThatComesAfterTheWarmUpIsPickedUp() throws IOException {
        agent.awaitNoWatts("driver is not loaded");
        eventually(() -> assertThat(agent.report().handles().baseline()).isNotNull());
        assertThat(agent.report().watts()).isEqualTo(NodeHardware.WATTS);

        gpus.installDriver(SimulatedGpus.VERSION);

        agent.awaitTrueWatts();
        assertThat(agent.report()).extracting("gpuWatts", "gpusMeasured").containsExactly(44, "8/8");
    }

    @Test
    @Order(6)
    void withoutTheKubeletsSocketGpuEnergyIsUnassignedWithAReason() throws IOException {
        kube.patch(NodePower.class, agent.node, "{spec: {accounting: {}}}");
        eventually(() -> assertThat(agent.report().agent().accountingProblem())
                .contains("GPU energy may go unassigned", "pod-resources/kubelet.sock"));
        String uid = new UUID(1, 0).toString();
        pods.start("default", "brief", uid);
        kube.awaitReports(agent.node, 3);
        pods.end(uid); // which closes the period

        eventually(() -> {
            Period period = recordOf(agent).periods().get(0);
            assertThat(period.pods()).allMatch(pod -> pod.share().gpu() == null);
            assertThat(period.unassigned().gpuOrNone().activeJoules()).isBetween(1L, (long) gpus.joules());
        });
    }

    @Test
    @Order(7)
    void misbehaviour09_noSessionOutlivesItsReadAndNoneStartsDuringAnUpgrade() {
        eventually(() -> assertThat(gpus.openSessions()).isZero());

        kube.patch(NodePower.class, agent.node, "{spec: {settings: {nvmlPaused: true}}}");
        agent.awaitNoWatts("driver upgrade");
        long sessions = gpus.sessions();
        agent.assertMonitorsNode();
        assertThat(gpus.sessions()).isEqualTo(sessions);

        kube.patch(NodePower.class, agent.node, "{spec: {settings: {nvmlPaused: false}}}");
        agent.awaitTrueWatts();
    }

    @Test
    @Order(8)
    void misbehaviour02_aCounterThatRestartsIsAGapAndTotalsStayWithTheirUuids() throws IOException {
        SimulatedGpu gpu = gpus.get(0);
        double uncounted = uncounted(gpu);
        double gap = agent.metric("gap_seconds_total", gpu);
        gpu.setThrottled(Duration.ofHours(1));
        eventually(() ->
                assertThat(agent.metric("power_throttled_seconds_total", gpu)).isEqualTo(3600));

        gpus.reloadDriver();
        gpu.setThrottled(Duration.ofSeconds(2));

        eventually(() -> assertThat(agent.metric("gap_seconds_total", gpu)).isGreaterThan(gap + 0.5));
        agent.awaitTrueWatts();
        assertThat(uncounted(gpu)).isCloseTo(uncounted, within(15.0));
        eventually(() -> assertThat(agent.reportOf(gpu))
                .extracting("limitWatts", "throttledSeconds")
                .containsExactly(SimulatedGpu.LIMIT_WATTS, 2L));
        assertThat(agent.metric("power_throttled_seconds_total", gpu)).isEqualTo(2);
        assertThat(agent.metric("power_limit_watts", gpu)).isEqualTo(SimulatedGpu.LIMIT_WATTS);
    }

    @Test
    @Order(9)
    void misbehaviour10_anUpgradedDriversLibraryIsLoadedWithoutARestart() throws IOException {
        gpus.installDriver("580.65.06");
        gpus.get(7).setWatts(20);

        agent.awaitTrueWatts();
        assertThat(agent.process.log()).contains("differ in version");
    }

    @Test
    @Order(10)
    void misbehaviour01_aGpuWithNoCounterHasItsPowerIntegrated() throws IOException {
        SimulatedGpu gpu = gpus.get(1);
        gpu.answer(Call.ENERGY, NvmlAnswer.NOT_SUPPORTED);
        gpu.setWatts(100);
        agent.awaitTrueWatts();
        double first = agent.metric("energy_joules_total", gpu);
        eventually(() -> assertThat(agent.metric("energy_joules_total", gpu)).isGreaterThan(first));
        double counted = agent.metric("energy_joules_total", gpu);
        double drawn = gpu.joules();

        eventually(() -> assertThat(agent.metric("energy_joules_total", gpu) - counted)
                .isGreaterThan(150)
                .isCloseTo(gpu.joules() - drawn, withinPercentage(10)));
    }

    @Test
    @Order(11)
    void misbehaviour05_nonsenseIsDroppedAndNotClamped() throws IOException {
        SimulatedGpu noCounter = gpus.get(1);
        SimulatedGpu leaping = gpus.get(2);
        SimulatedGpu overBusy = gpus.get(3);
        double uncounted = uncounted(leaping);
        double gap = agent.metric("gap_seconds_total", leaping);
        assertThat(agent.metric("utilization_ratio", overBusy)).isZero();

        noCounter.showWatts(3 * SimulatedGpu.LIMIT_WATTS);
        leaping.jumpCounter(4000);
        overBusy.setUtilization(4_294_967_295L);

        eventually(() -> assertThat(agent.reportOf(noCounter).reason()).contains("2100 W is far above its limit"));
        assertThat(agent.reportOf(noCounter).watts()).isNull();
        eventually(() -> assertThat(agent.metric("gap_seconds_total", leaping)).isGreaterThan(gap + 0.5));
        assertThat(uncounted(leaping)).isCloseTo(uncounted, within(30.0));
        assertThat(agent.metric("utilization_ratio", overBusy)).isNull();
        assertThat(agent.metric("power_watts", overBusy)).isNotNull();

        noCounter.showWatts(Double.NaN);
    }

    @Test
    @Order(12)
    void misbehaviour06_gpusThatFallOffTheBusLeaveAPartialSumOfTheOthers() throws IOException {
        double gap = agent.metric("gap_seconds_total", gpus.get(4));
        gpus.get(4).answer(Call.ANY, NvmlAnswer.GPU_IS_LOST);
        gpus.get(5).answer(Call.ANY, NvmlAnswer.UNKNOWN);

        int others = (int) (gpus.watts() - gpus.get(4).watts() - gpus.get(5).watts());
        eventually(() -> assertThat(agent.report())
                .extracting("gpuWatts", "gpusMeasured")
                .containsExactly(others, "6/8"));
        assertThat(agent.reportOf(gpus.get(4)).reason()).contains("fallen off the bus");
        assertThat(agent.reportOf(gpus.get(5)).reason()).contains("returned 999");
        assertThat(agent.reportOf(gpus.get(5)).state()).isEqualTo(SourceState.Failing);
        eventually(
                () -> assertThat(agent.metric("gap_seconds_total", gpus.get(4))).isGreaterThan(gap));

        gpus.all().forEach(gpu -> gpu.answer(Call.ANY, NvmlAnswer.SUCCESS));
    }

    @Test
    @Order(13)
    void misbehaviour12_sharesAddUpToTheGpuAndFinishedPodsHoldNothing() throws IOException {
        SimulatedGpu sliced = gpus.get(0);
        SimulatedGpu partitioned = gpus.get(6);
        partitioned.partition(3, 0, 1, 3);
        pods.start("default", "small", new UUID(1, 1).toString());
        pods.start("default", "large", new UUID(1, 2).toString());
        try (var kubelet = new PodResourcesServer(kube.hostRoot(agent.node))) {
            kubelet.add("default", "small", List.of(sliced.id() + "::0", partitioned.migId(2)));
            kubelet.add(
                    "default",
                    "large",
                    List.of(sliced.id() + "::1", sliced.id() + "::2", sliced.id() + "::3", partitioned.migId(0)));
            kubelet.add(
                    "default",
                    "finished",
                    List.of(sliced.id() + "::4", gpus.get(7).id()));

            eventually(() -> {
                Metrics metrics = agent.process.metrics();
                String held = "powermon_gpu_held_ratio";
                assertThat(metrics.sum(held, sliced.id(), "small")).isEqualTo(0.25);
                assertThat(metrics.sum(held, sliced.id(), "large")).isEqualTo(0.75);
                assertThat(metrics.sum(held, partitioned.id(), "small")).isCloseTo(1.0 / 7, within(1e-6));
                assertThat(metrics.sum(held, partitioned.id(), "large")).isCloseTo(3.0 / 7, within(1e-6));
                assertThat(metrics.sum(held, "finished")).isNull();
            });
            eventually(
                    () -> assertThat(agent.report().agent().accountingProblem()).isNull());
        }

        eventually(() -> assertThat(agent.report().agent().accountingProblem()).contains("kubelet.sock"));
        assertThat(agent.process.metrics().sum("powermon_gpu_held_ratio", sliced.id(), "large"))
                .as("a known holder stays while the kubelet is away")
                .isEqualTo(0.75);
    }

    @Test
    @Order(14)
    void misbehaviour07_aHungCallDelaysNothingAndIsNotRepeated() throws IOException {
        agent.awaitTrueWatts();
        double uncounted = uncounted(gpus.get(0));
        int bmcReads = agent.hardware.bmc.powerReadings();
        gpus.get(3).answer(Call.ENERGY, NvmlAnswer.HANG);
        eventually(() -> assertThat(gpus.hungCalls()).isEqualTo(1));
        long sessions = gpus.sessions();
        NodePowerStatus before = agent.report();

        agent.awaitNoWatts("has hung");

        assertThat(agent.hardware.bmc.powerReadings() - bmcReads)
                .as("one a second, in the 10 s after which a read counts as hung")
                .isGreaterThanOrEqualTo(7);
        assertThat(agent.report().energy().nodeGapSeconds())
                .isEqualTo(before.energy().nodeGapSeconds());
        assertThat(agent.process.get("/livez")).isEqualTo("ok\n");
        assertThat(gpus.sessions()).isEqualTo(sessions);

        eventually(() -> assertThat(agent.report().agent().gpuHangSeconds()).isGreaterThanOrEqualTo(10));

        gpus.get(3).answer(Call.ENERGY, NvmlAnswer.HANG_IN_KERNEL);
        agent.awaitNoWatts("a restart cannot end it");
        eventually(() -> assertThat(agent.report().agent().gpuHangSeconds()).isNull());

        gpus.get(3).answer(Call.ENERGY, NvmlAnswer.SUCCESS);
        agent.awaitTrueWatts();
        assertThat(agent.report().agent().gpuHangSeconds()).isNull();
        assertThat(uncounted(gpus.get(0))).as("the counter bridges the hang").isCloseTo(uncounted, within(10.0));
    }

    /** By now the late driver and the upgrade are older than the window in which handles are counted. */
    @Test
    @Order(15)
    void neitherALateDriverNorAnUpgradeNorAHungSessionWasDrift() throws IOException {
        assertThat(agent.report().handles().device()).isZero();
        assertThat(agent.report().handles().growth()).isLessThan(5);
        assertThat(agent.process.log()).doesNotContain("handle drift");
    }

    @Test
    @Order(16)
    void aRestartEndsAHangAndIsNoCrashAndTheCounterBridgesIt() throws IOException {
        SimulatedGpu gpu = gpus.get(0);
        double uncounted = uncounted(gpu);
        long withoutCounter = agent.reportOf(gpus.get(1)).energyJoules();
        gpus.get(3).answer(Call.ENERGY, NvmlAnswer.HANG);
        eventually(() -> assertThat(gpus.hungCalls()).isEqualTo(1));

        assertThat(agent.process.terminate()).isZero();
        gpus.get(3).answer(Call.ENERGY, NvmlAnswer.SUCCESS);
        gpu.setWatts(600);
        double before = gpu.joules();
        eventually(() -> assertThat(gpu.joules()).isGreaterThan(before + 300));
        gpu.setWatts(QUIET_WATTS + 1);
        agent.process.start();

        agent.awaitTrueWatts();
        assertThat(uncounted(gpu)).isCloseTo(uncounted, within(15.0));
        assertThat(agent.reportOf(gpus.get(1)).energyJoules()).isGreaterThanOrEqualTo(withoutCounter);
    }

    @Test
    @Order(17)
    void aRestingNodeShowsTheBaselineThatItLearnedAndMarksItsEnergyFromBefore() {
        eventually(() -> assertThat(resting.report().idleBaseline()).isNotNull());

        NodePowerStatus.IdleBaseline baseline = resting.report().idleBaseline();
        assertThat(baseline.watts()).isCloseTo(NodeHardware.WATTS - SimulatedGpu.IDLE_WATTS, withinPercentage(2));
        assertThat(baseline.busyPercent()).isBetween(0, 5);
        eventually(() -> assertThat(recordOf(resting).periods()).anyMatch(Period::noBaseline));
    }

    @Test
    @Order(18)
    void aGpuAtWorkWithNoHolderHasAReasonAndDisprovesABmcThatLeavesItOut() throws IOException {
        SimulatedGpu gpu = resting.gpus.get(0);
        try (var kubelet = new PodResourcesServer(kube.hostRoot(resting.node))) {
            gpu.setWatts(400);
            gpu.setUtilization(97);

            eventually(() -> assertThat(resting.report().agent().accountingProblem())
                    .contains(gpu.id() + " is at work, and no pod is known to hold it"));
            eventually(() -> assertThat(resting.report().scope()).isEqualTo(Scope.CpuAndMemory));
            assertThat(resting.report().reason()).contains("below the power of its GPUs");
        }
        resting.process.kill();
    }

    private EnergyRecordSpec recordOf(GpuAgent whose) {
        return kube.client
                .resources(EnergyRecord.class)
                .withName(whose.node)
                .require()
                .getSpec();
    }

    /** The operator makes the NodePower anew, since {@code managedFields} lists this test's own writes too. */
    @Test
    @Order(19)
    void aNodePowerWithEightGpusIsUnder4608BytesAsStoredBesideItsPods() throws IOException {
        kube.kubectl("delete nodepower " + agent.node);
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1, accounting: {idleWatts: 300}}");
        try (var store = new Store(Store.Kind.SQLITE);
                var kubelet = new PodResourcesServer(kube.hostRoot(agent.node));
                Daemon operator = store.startOperator(kube, new Page())) {
            eventually(() -> {
                assertThat(kube.nodePower(agent.node).getSpec().receipt()).isNotNull();
                assertThat(agent.report().agent().accountingProblem()).isNull();
            });
            agent.awaitTrueWatts();
            assertThat(storedWithoutPods())
                    .as("with room for a long name and years of joules")
                    .contains("managedFields", "idleBaseline")
                    .hasSizeLessThan(4608 - 350);

            for (SimulatedGpu gpu : gpus.all()) {
                gpu.answer(Call.ANY, gpu.minor() % 2 == 0 ? NvmlAnswer.NO_PERMISSION : NvmlAnswer.UNKNOWN);
            }
            agent.awaitNoWatts("NVML");
            assertThat(storedWithoutPods()).as("with a reason for each GPU").hasSizeLessThan(4608);
        }
    }

    private String storedWithoutPods() {
        return kube.kubectl("get --raw /apis/powermon.io/v1alpha1/nodepowers/" + agent.node)
                .replaceAll(",\"(f:)?(topPods|topPodsProblem|holders)\":(\\{}|\\[[^]]*]|0|\"[^\"]*\")", "");
    }
}
