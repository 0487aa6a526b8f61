package io.powermon.agent.host.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.linux.HostTree;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocatorCheckpointsTest {
    private static final Allocation WATCHED = allocation("monitoring", "gpu-0");
    private static final Allocation USED = allocation("monitoring", "gpu-1");
    private static final Allocation OF_NAMESAKE = allocation("lab", "gpu-0");

    private static final PodName TRAIN = new PodName("lab", "train");

    @TempDir
    Path root;

    private static Allocation allocation(String namespace, String device) {
        return new Allocation(new PodName(namespace, "exporter"), "gpu.nvidia.com", device, "gpus", false);
    }

    /** Each allocator's checkpoint has this text. */
    private Set<Allocation> correctedBy(String checkpoint) {
        var tree = new HostTree(root)
                .write("kubelet/plugins/gpu.nvidia.com/checkpoint.json", checkpoint)
                .write("kubelet/device-plugins/kubelet_internal_checkpoint", checkpoint);
        return new AllocatorCheckpoints(tree.host(), Path.of("/kubelet"))
                .correct(Set.of(WATCHED, USED, OF_NAMESAKE), Map.of("running", TRAIN));
    }

    @Test
    void aRunningPodHoldsWhatItsInitContainerWasGiven() {
        assertThat(correctedBy("""
                {"Data": {"PodDeviceEntries": [
                  {"PodUID": "running", "ResourceName": "nvidia.com/gpu", "DeviceIDs": {"0": ["GPU-1"], "1": ["GPU-2"]}},
                  {"PodUID": "deleted", "ResourceName": "nvidia.com/gpu", "DeviceIDs": {"-1": ["GPU-3"]}}]}}
                """))
                .containsExactlyInAnyOrder(
                        WATCHED.inDoubt(),
                        USED.inDoubt(),
                        OF_NAMESAKE.inDoubt(),
                        new Allocation(TRAIN, "nvidia.com/gpu", "GPU-1", "", false),
                        new Allocation(TRAIN, "nvidia.com/gpu", "GPU-2", "", false));
    }

    @Test
    void onlyTheDevicesThatAClaimHasForAdminAccessAreLeftOut() {
        assertThat(correctedBy("""
                {"checksum": 1, "v1": {}, "v2": {"preparedClaims": {"1": {"namespace": "monitoring", "name": "gpus",
                  "status": {"allocation": {"devices": {"results": [
                    {"device": "gpu-0", "adminAccess": true}, {"device": "gpu-1", "adminAccess": null}]}}}}}}}
                """)).containsExactlyInAnyOrder(USED, OF_NAMESAKE.inDoubt());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{'v2': {",
                "{'v3': {}}",
                "{'Data': {'PodDeviceEntries': null}}",
                "{'v2': {'preparedClaims': {'1': null}}}"
            })
    void aCheckpointThatIsNotUnderstoodLeavesEachClaimInDoubt(String checkpoint) {
        assertThat(correctedBy(checkpoint.replace('\'', '"'))).hasSize(3).allMatch(Allocation::mayHaveAdminAccess);
    }
}
