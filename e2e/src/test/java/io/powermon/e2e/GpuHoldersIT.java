package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.NodePower;
import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.hardware.PodResourcesServer;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.GpuAgent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who pays when the kubelet's list does not say who uses a GPU. Each test has a node with two GPUs, the first of them busy. */
@Tag("api")
@Order(3)
class GpuHoldersIT {
    private static ControlPlane kube;

    private final List<String> uids = new ArrayList<>();
    private GpuAgent agent;
    private BusyPods pods;
    private PodResourcesServer kubelet;

    @BeforeAll
    static void startControlPlane() throws IOException {
        kube = ControlPlane.withChart("accounting.enabled=true");
    }

    @AfterAll
    static void stopControlPlane() throws IOException {
        kube.close();
    }

    private void startNode(String node) throws IOException {
        pods = new BusyPods(kube.hostRoot(node));
        kubelet = new PodResourcesServer(kube.hostRoot(node));
        agent = new GpuAgent(kube, node, 2);
        agent.gpus.get(0).setWatts(150);
        agent.gpus.get(0).setUtilization(97);
    }

    @AfterEach
    void stopNode() throws IOException {
        agent.close();
        kubelet.close();
        pods.close();
    }

    private void run(String namespace, String name) throws IOException {
        String uid = new UUID(1, uids.size()).toString();
        uids.add(uid);
        pods.start(namespace, name, uid);
    }

    /** The first period. {@code reason} is null if the node must report no problem. */
    private Period bill(String reason) throws IOException {
        agent.gpus.installDriver(SimulatedGpus.VERSION);
        agent.awaitTrueWatts();
        kube.patch(NodePower.class, agent.node, "{spec: {accounting: {idleWatts: 0}}}");
        String problem = kube.awaitReports(agent.node, 5).agent().accountingProblem();
        if (reason == null) {
            assertThat(problem).isNull();
        } else {
            assertThat(problem).contains("GPU energy may go unassigned", reason);
        }
        String brief = new UUID(2, 0).toString();
        pods.start("default", "brief", brief);
        kube.awaitReports(agent.node, 3);
        pods.end(brief); // which closes the period
        eventually(() -> assertThat(periods()).isNotEmpty());
        return periods().get(0);
    }

    private static List<PodShare> holdersIn(Period period) {
        return period.pods().stream().filter(pod -> pod.share().gpu() != null).toList();
    }

    private List<Period> periods() {
        return kube.client
                .resources(EnergyRecord.class)
                .withName(agent.node)
                .require()
                .getSpec()
                .periods();
    }

    private void assertNobodyPays(String reason) throws IOException {
        Period period = bill(reason);
        assertThat(holdersIn(period)).isEmpty();
        assertThat(period.unassigned().gpuOrNone().activeJoules())
                .isGreaterThan(period.unassigned().gpuOrNone().idleJoules());
    }

    @Test
    void hamisIdNeedNotBeTheGpuThatThePodGot() throws IOException {
        startNode("hami");
        kubelet.add("lab", "train", List.of(agent.gpus.get(1).id() + "-3"));
        run("lab", "train");

        assertNobodyPays("matches no GPU");
    }

    @Test
    void anOldNameOfAMigInstanceIsNotNobodys() throws IOException {
        startNode("old-dra");
        agent.gpus.get(0).partition(3, 3);
        kubelet.addClaim("lab", "train", List.of("gpu-0-mig-9-4-4"));
        run("lab", "train");

        assertNobodyPays("gpu-0-mig-9-4-4");
    }

    @Test
    void theOnlyHolderOfAMigGpuAtWorkPaysForAllOfIt() throws IOException {
        startNode("half-held");
        agent.gpus.get(0).partition(3, 3);
        agent.gpus.get(0).setWatts(600);
        agent.hardware.bmc.setWatts(1000);
        kubelet.add("lab", "train", List.of(agent.gpus.get(0).migId(0)));
        run("lab", "train");

        Period period = bill(null);

        assertThat(holdersIn(period)).extracting(PodShare::uid).containsExactly(uids.get(0));
        assertThat(period.unassigned().gpuOrNone().activeJoules()).isZero();
    }

    @Test
    void kaisPlaceholderPaysNothing() throws IOException {
        startNode("kai");
        kubelet.add(
                "kai-gpu",
                "gpu-reservation-kai-x1y2z",
                List.of(agent.gpus.get(0).id()));
        run("kai-gpu", "gpu-reservation-kai-x1y2z");
        run("lab", "train");

        assertNobodyPays("KAI");
    }

    @Test
    void aClaimThatAKubeletBefore134DoesNotListIsNotNobodys() throws IOException {
        startNode("old-kubelet");
        kubelet.add("lab", "train", List.of());
        run("lab", "train");

        assertNobodyPays("no pod is known to hold it");
    }

    private void writeForKubelet(String file, String text) throws IOException {
        Path path = kube.hostRoot(agent.node).resolve("var/lib/kubelet").resolve(file);
        Files.createDirectories(path.getParent());
        Files.writeString(path, text);
    }

    @Test
    void aPodPaysItsShareOfTheGpuThatItsInitContainerHas() throws IOException {
        startNode("init");
        String gpu = agent.gpus.get(0).id();
        kubelet.add("lab", "prepare", List.of());
        kubelet.add("lab", "serve", List.of(gpu + "::0"));
        run("lab", "prepare");
        run("lab", "serve");
        writeForKubelet("device-plugins/kubelet_internal_checkpoint", """
                {"Data": {"PodDeviceEntries": [
                  {"PodUID": "%s", "ResourceName": "nvidia.com/gpu", "DeviceIDs": {"-1": ["%s::1"]}}]}}
                """.formatted(uids.get(0), gpu));

        List<PodShare> shares = holdersIn(bill(null));

        assertThat(shares).extracting(PodShare::uid).hasSameElementsAs(uids);
        assertThat(shares.get(0).share().gpu().joules())
                .isCloseTo(shares.get(1).share().gpu().joules(), within(1L));
    }

    private void runTenantAndMonitor() throws IOException {
        kubelet.addClaim("lab", "train", List.of("gpu-0"));
        kubelet.addClaim("monitoring", "exporter", List.of("gpu-0", "gpu-1"));
        run("lab", "train");
        run("monitoring", "exporter");
    }

    @Test
    void theTenantPaysAloneBesideAMonitorWithAdminAccess() throws IOException {
        startNode("monitored");
        writeForKubelet("plugins/gpu.nvidia.com/checkpoint.json", """
                {"v2": {"preparedClaims": {"1": {"namespace": "monitoring", "name": "exporter-gpus",
                  "status": {"allocation": {"devices": {"results": [
                    {"device": "gpu-0", "adminAccess": true}, {"device": "gpu-1", "adminAccess": true}]}}}},
                  "2": {"namespace": "lab", "name": "train-gpus",
                    "status": {"allocation": {"devices": {"results": [{"device": "gpu-0"}]}}}}}}}
                """);
        runTenantAndMonitor();

        Period period = bill(null);

        assertThat(holdersIn(period)).extracting(PodShare::uid).containsExactly(uids.get(0));
        // The free GPU draws a third as much. It is rightly unassigned for a sample in which the kubelet is too slow.
        assertThat(period.unassigned().gpuOrNone().activeJoules())
                .isLessThan(holdersIn(period).get(0).share().gpu().joules() / 6);
    }

    @Test
    void aMonitorThatIsAloneDoesNotPayForWantOfACheckpoint() throws IOException {
        startNode("lone-monitor");
        kubelet.addClaim("monitoring", "exporter", List.of("gpu-0", "gpu-1"));
        run("monitoring", "exporter");

        assertNobodyPays("checkpoint");
    }

    @Test
    void nobodyPaysIfItIsNotKnownWhichClaimHasAdminAccess() throws IOException {
        startNode("contested");
        runTenantAndMonitor();

        assertNobodyPays("admin access");
    }
}
