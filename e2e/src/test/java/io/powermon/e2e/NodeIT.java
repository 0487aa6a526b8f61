package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.NodePowerStatus;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.EnergyAudit;
import io.powermon.e2e.rig.Guest;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The shipped agent as a pod on a node like production's: a guest with systemd, cgroup v2, the systemd cgroup driver
 * and the real IPMI driver. The operator runs on an ordinary node of the local cluster, which is faster.
 */
@Tag("node")
@Isolated("under emulation, a kubelet that must share the cores misses its own deadlines")
class NodeIT extends Story {
    private static final String NODE = "vm";
    private static final String MONITOR = "default";
    private static final String ACTIVE_JOULES = "powermon.io/active-energy-joules";
    private static final int IDLE_WATTS = 200;
    private static final int BUSY_WATTS = 354;

    private Cluster cluster;
    private Guest guest;
    private EnergyAudit audit;

    @BeforeAll
    void start() throws IOException {
        cluster = new Cluster(1);
        guest = Guest.joining(cluster);
        guest.bmc.sensors().addSupply("PS1 Input Power", 0x20, 0, 1, 2, 0);
        setWatts(IDLE_WATTS);
        cluster.shell.run("cluster", "volume", cluster.folder.toString(), "node1");
        cluster.shell.feed(
                """
                accounting: {enabled: true, annotateJobs: true}
                defaultMonitor:
                  spec:
                    nodeSelector: {kubernetes.io/hostname: %s}
                    sampleIntervalSeconds: 1
                    reportIntervalSeconds: 1
                    accounting: {idleWatts: %d}
                """.formatted(NODE, IDLE_WATTS),
                "helm",
                "install",
                "powermon",
                Project.CHART,
                "--create-namespace",
                "-n",
                Project.NAMESPACE,
                "-f",
                "-");
        audit = new EnergyAudit(cluster, NODE, BUSY_WATTS);
    }

    @AfterAll
    void stop() throws IOException {
        try {
            audit.close();
            guest.close();
        } finally {
            cluster.close();
        }
    }

    private void setWatts(int watts) {
        guest.bmc.setWatts(watts);
        guest.bmc.sensors().setReading(0x20, 0, 1, watts / 2);
    }

    private void awaitWatts(int watts) {
        eventually(() -> assertThat(cluster.report(NODE).watts()).isEqualTo(watts));
    }

    private String inAgentPod(String command) {
        return "kubectl -n %s exec -i %s -- %s"
                .formatted(
                        Project.NAMESPACE, cluster.agentOn(NODE).getMetadata().getName(), command);
    }

    @Test
    @Order(1)
    void theTableShowsTheWattsOfTheBmc() throws IOException {
        guest.run("systemctl start kubelet"); // waits out the boot
        eventually(() -> cluster.agentOn(NODE));
        awaitWatts(IDLE_WATTS);

        assertThat(cluster.kubectl("get nodepower " + NODE))
                .containsPattern("vm +default +Measuring +200 +200 +dcmi +Node +0 ");
        assertThat(guest.run("cat /proc/$(pidof java)/maps"))
                .as("the JVM drops an archive that does not fit")
                .contains(".jsa");
        assertThat(guest.run("cat /proc/$(pidof java)/cgroup"))
                .as("cgroup v2, from the systemd driver")
                .matches("0::/kubepods.slice/.*/cri-containerd-\\w+.scope\n");
    }

    /** The node draws more than its baseline only while both Jobs run at their limits. */
    @Test
    @Order(2)
    void twoJobsAtThreeToOneGetActiveEnergyAtThreeToOne() throws IOException {
        burn("three", "600m");
        burn("one", "200m");
        eventually(() -> assertThat(guest.run("ls /run/burn")).contains("three", "one"));
        cluster.awaitReports(NODE, 2);
        setWatts(BUSY_WATTS);
        awaitWatts(BUSY_WATTS);
        cluster.awaitReports(NODE, 8);
        setWatts(IDLE_WATTS);
        awaitWatts(IDLE_WATTS);
        guest.run("rm /run/burn/*");

        double ratio = activeJoules("three") / activeJoules("one");
        System.out.printf("CPU limits at 3:1 got active energy at %.3f:1%n", ratio);
        assertThat(ratio).isCloseTo(3, withinPercentage(10));
    }

    /** The annotation comes once the Job's last period is in the ledger. */
    private double activeJoules(String job) {
        var resource = cluster.client.batch().v1().jobs().inNamespace("default").withName(job);
        eventually(() ->
                assertThat(resource.require().getMetadata().getAnnotations()).containsKey(ACTIVE_JOULES));
        return Double.parseDouble(
                resource.require().getMetadata().getAnnotations().get(ACTIVE_JOULES));
    }

    /** It runs for as long as its file is in the guest's /run/burn. */
    private void burn(String name, String cpu) {
        cluster.apply("""
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {nodeName: %s, restartPolicy: Never,
                  volumes: [{name: burn, hostPath: {path: /run/burn, type: DirectoryOrCreate}}],
                  containers: [{name: burn, image: '%s', resources: {limits: {cpu: %s}},
                    volumeMounts: [{name: burn, mountPath: /burn}],
                    command: [sh, -c, ': >/burn/%1$s; while [ -e /burn/%1$s ]; do :; done']}]}}}}""".formatted(name, NODE, Build.CURRENT.image("agent"), cpu));
    }

    @Test
    @Order(3)
    void readAndSensorsWorkBesideTheAgentAndCannotKillIt() {
        Set<String> agent = cluster.agentProcesses();
        assertThat(cluster.shell.line(inAgentPod("powermon-agent read"))).startsWith("200.0 W from dcmi");
        assertThat(cluster.shell.line(inAgentPod("powermon-agent sensors")))
                .containsPattern("PS1 Input Power .* 200.0");

        String crowd = cluster.shell.feed(
                "for i in 1 2 3 4 5 6; do powermon-agent read & done; wait",
                inAgentPod("sh").split(" ", -1));
        assertThat(crowd).contains("not started, since the pod's memory limit leaves only");
        cluster.awaitReports(NODE, 2);
        assertThat(cluster.agentProcesses()).isEqualTo(agent);
    }

    @Test
    @Order(4)
    void aServiceThatHoardsHandlesIsNamedAndTheAgentIsNotRestarted() throws IOException {
        Set<String> agent = cluster.agentProcesses();
        String pid = guest.run("""
                cp /bin/bash /usr/sbin/slurmd
                systemd-run --quiet --unit slurmd slurmd -c 'for i in {1..25}; do exec {fd}<>/dev/ipmi0; done; kill -STOP 0'
                systemctl show --value --property MainPID slurmd
                """).strip();

        eventually(() -> assertThat(cluster.condition(MONITOR, "IpmiHandlePressure"))
                .startsWith("True")
                .contains("vm: slurmd (pid " + pid + ") holds 25 of 30 IPMI handles"));
        assertThat(cluster.report(NODE).watts()).isEqualTo(IDLE_WATTS);

        guest.run("kill -KILL " + pid);
        eventually(() ->
                assertThat(cluster.condition(MONITOR, "IpmiHandlePressure")).startsWith("False"));
        assertThat(cluster.agentProcesses()).isEqualTo(agent);
    }

    @Test
    @Order(5)
    void anAgentThatLeaksIsRestartedAndItsEnergyCarriesOver() throws IOException {
        Pod leaking = cluster.agentOn(NODE);
        long joules = cluster.report(NODE).energyJoules();
        // The kernel never hears that this process closes the device, so the handles stay open in the driver.
        guest.run("""
                systemd-run --quiet strace --follow-forks --attach "$(pidof java)" --output /dev/null \\
                  --trace close --trace-path /host/dev/ipmi0 --inject close:retval=0
                """);
        eventually(() -> assertThat(cluster.events("AgentRestarted"))
                .singleElement()
                .asString()
                .contains(leaking.getMetadata().getName(), "holds 3 device handles"));

        eventually(() -> {
            NodePowerStatus report = cluster.report(NODE);
            assertThat(report.agent().podUid())
                    .isNotEqualTo(leaking.getMetadata().getUid());
            assertThat(report.watts()).isEqualTo(IDLE_WATTS);
        });
        eventually(() -> assertThat(guest.run("cat " + Guest.NR_USERS)).isEqualTo("0\n"));
        assertThat(cluster.report(NODE).energyJoules()).isGreaterThan(joules);
        audit.assertContinues();
    }
}
