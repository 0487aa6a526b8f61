package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.NodesBuilder;
import io.powermon.e2e.hardware.SimulatedRapl;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.EnergyAudit;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Waiting;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/**
 * The built images and the chart on real kubelets. node1 has DCMI and RAPL, node2 has RAPL only, and node3 has nothing.
 * A subclass's tests are one story, and the energy of both measured nodes is audited through all of it.
 */
@Tag("cluster")
abstract class ClusterStory extends Story {
    static final String MONITOR = "default";
    static final String QUICK =
            "--set defaultMonitor.spec.sampleIntervalSeconds=2,defaultMonitor.spec.reportIntervalSeconds=2";

    Cluster cluster;
    NodeHardware node1;
    SimulatedRapl node2;
    private List<EnergyAudit> audits = List.of();

    Cluster newCluster() {
        return new Cluster();
    }

    @BeforeAll
    void start() throws IOException {
        cluster = newCluster();
        node1 = new NodeHardware(cluster.hardware("node1"));
        node2 = new SimulatedRapl(cluster.hardware("node2"), 74);
    }

    @AfterAll
    void stop() throws IOException {
        try {
            audits.forEach(EnergyAudit::close);
            node1.close();
            node2.close();
        } finally {
            cluster.close();
        }
    }

    /** Call it once the CRDs exist. */
    void startAudits() {
        audits = List.of(new EnergyAudit(cluster, "node1", 500), new EnergyAudit(cluster, "node2", 74));
    }

    void assertEnergyContinues() {
        audits.forEach(EnergyAudit::assertContinues);
    }

    /** Every node's present pod reports. */
    void awaitHealthy() {
        try {
            awaitReportsOfEveryPod();
        } catch (Waiting.GaveUp e) {
            throw new AssertionError(cluster.kubectl("get pods,pmon,npow --all-namespaces -o wide"), e);
        }
    }

    private void awaitReportsOfEveryPod() {
        eventually(() -> {
            for (String node : List.of("node1", "node2", "node3")) {
                assertThat(cluster.report(node).agent().podUid())
                        .isEqualTo(cluster.agentOn(node).getMetadata().getUid());
            }
            assertThat(cluster.monitor(MONITOR).nodes())
                    .isEqualTo(NodesBuilder.builder()
                            .summary("2/3")
                            .total(3)
                            .wholeNode(1)
                            .cpuAndMemory(1)
                            .unmeasured(1)
                            .build());
        });
    }
}
