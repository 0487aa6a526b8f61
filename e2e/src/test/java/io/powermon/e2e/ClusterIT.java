package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** From the first install to live watts, and through the faults that need a real kubelet. */
@Order(4)
class ClusterIT extends ClusterStory {
    @Test
    @Order(1)
    void aPodSecurityRefusalIsAConditionWithItsCure() {
        cluster.kubectl("apply -f crds/");
        cluster.kubectl("create namespace " + Project.NAMESPACE);
        cluster.kubectl("label namespace " + Project.NAMESPACE + " pod-security.kubernetes.io/enforce=restricted");
        cluster.shell.line("helm install powermon charts/powermon -n " + Project.NAMESPACE + " " + QUICK);
        startAudits();

        // The operator that says so is itself running under the restricted profile.
        eventually(() -> assertThat(cluster.condition(MONITOR, "Ready"))
                .startsWith("False PodSecurityRefused")
                .contains("enforce=privileged"));
        assertThat(cluster.kubectl("get npow node1")).contains("Pending");

        cluster.kubectl(
                "label --overwrite namespace " + Project.NAMESPACE + " pod-security.kubernetes.io/enforce=privileged");
        cluster.kubectl("-n " + Project.NAMESPACE + " rollout restart ds/powermon-agent-default");
        awaitHealthy();
    }

    @Test
    @Order(2)
    void bothTablesShowTheWattsAndFollowAChange() {
        eventually(() -> {
            assertThat(cluster.kubectl("get nodepowers"))
                    .containsPattern("NAME +MONITOR +STATE +WATTS +AVG +SOURCE +SCOPE +HANDLES +UPDATED\n")
                    .containsPattern("node1 +default +Measuring +354 +354 +dcmi +Node +0 ")
                    .containsPattern("node2 +default +Measuring +7[2-6] +\\d+ +rapl +CpuAndMemory +0 ")
                    .containsPattern("node3 +default +Unmeasured +0 ");
            assertThat(cluster.kubectl("get powermonitors"))
                    .containsPattern(
                            "NAME +READY +NODES +WATTS +SCOPE +ENERGY-KWH +RESTARTS +UPDATED +AGE\ndefault +True +2/3 +(42[6-9]|430) +Mixed +0.0 +0 ");
        });
        assertThat(cluster.condition(MONITOR, "AllNodesMeasured")).contains("node3: no source works");

        node1.bmc.setWatts(500);
        assertThat(cluster.awaitReports("node1", 3).watts())
                .as("the third report is two intervals after the first")
                .isEqualTo(500);
        eventually(() -> assertThat(cluster.monitor(MONITOR).watts()).isBetween(572L, 576L));
    }

    @Test
    @Order(3)
    void anAgentThatLeaksDeviceHandlesIsRestartedOnce() {
        String leaking = cluster.agentOn("node1").getMetadata().getName();
        node1.driver.leak(DriverStandIn.Leak.DEVICE_HANDLES);

        eventually(() ->
                assertThat(cluster.agentOn("node1").getMetadata().getName()).isNotEqualTo(leaking));
        awaitHealthy();
        eventually(() -> assertThat(cluster.condition(MONITOR, "HandleDrift")).startsWith("False"));
        assertThat(cluster.monitor(MONITOR).restarts()).isEqualTo(1);
        assertThat(cluster.events("AgentRestarted"))
                .singleElement()
                .asString()
                .contains(leaking, "holds 3 device handles");
        assertThat(cluster.kubectl("events --for node/node1")).contains("PowermonAgentRestarted");
        assertThat(node1.driver.mostUsers()).isEqualTo(3);
        assertEnergyContinues();
    }

    @Test
    @Order(4)
    void replacingAnAgentOrTheOperatorNeverLowersOrDoublesEnergy() {
        // The time until the node's very first read is a true gap, and a busy machine makes it long.
        long gapSeconds = cluster.report("node2").energy().cpuAndMemoryGapSeconds();
        cluster.client.resource(cluster.agentOn("node2")).delete();
        cluster.client.resource(cluster.pods("operator").get(0)).delete();
        awaitHealthy();
        assertEnergyContinues();

        NodePowerStatus.Energy energy = cluster.report("node2").energy();
        assertThat(energy.cpuAndMemoryGapSeconds())
                .as(
                        "RAPL is bridged, after a gap of %d s before: %s",
                        gapSeconds, cluster.report("node2").sources())
                .isLessThanOrEqualTo(gapSeconds + 2);
        assertThat((double) energy.cpuAndMemoryJoules()).isLessThan(node2.joules());
    }

    @Test
    @Order(5)
    void atItsMemoryAndPidLimitsOnABusyNodeAnAgentKeepsSamplingOrResumes() throws IOException {
        cluster.limitToPresentUse(cluster.agentOn("node2"));
        Process busy = cluster.shell
                .builder("timeout", "200", "sh", "-c", "while :; do :; done")
                .start();
        try {
            cluster.awaitReports("node2", 5);
        } finally {
            busy.destroy();
        }
        assertEnergyContinues();
    }

    @Test
    @Order(6)
    void anAgentThatLeaksOrdinaryHandlesIsRestartedOnce() {
        cluster.patch(PowerMonitor.class, MONITOR, "{spec: {drift: {coolDownSeconds: 10}}}");
        eventually(
                () -> assertThat(cluster.report("node1").handles().baseline()).isNotNull());
        String leaking = cluster.agentOn("node1").getMetadata().getName();
        node1.driver.leak(DriverStandIn.Leak.ORDINARY_HANDLES);

        eventually(() ->
                assertThat(cluster.agentOn("node1").getMetadata().getName()).isNotEqualTo(leaking));
        awaitHealthy();
        eventually(() -> assertThat(cluster.monitor(MONITOR).restarts()).isEqualTo(2));
        assertThat(cluster.events("AgentRestarted"))
                .hasSize(2)
                .anyMatch(message -> message.contains("more handles than after warm-up"));
        assertEnergyContinues();
    }

    @Test
    @Order(7)
    void aCrashLoopIsAConditionWithItsCause() {
        cluster.applyMonitor(
                "starved",
                "{nodeSelector: {kubernetes.io/hostname: node3}, agent: {resources: {requests: {memory: 16Mi}, limits: {memory: 16Mi}}}}");

        eventually(() -> assertThat(cluster.condition("starved", "AgentsRunning"))
                .startsWith("False CrashLoop: node3")
                .contains("code 137"));
        cluster.kubectl("delete pmon starved");
        awaitHealthy();
    }
}
