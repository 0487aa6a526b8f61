package io.powermon.agent.host.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.linux.HostTree;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdminAccessTest {
    private static final Allocation WATCHED = allocation("monitoring", "gpu-0");
    private static final Allocation USED = allocation("monitoring", "gpu-1");
    private static final Allocation OF_NAMESAKE = allocation("lab", "gpu-0");

    @TempDir
    Path root;

    private static Allocation allocation(String namespace, String device) {
        return new Allocation(new PodName(namespace, "exporter"), "gpu.nvidia.com", device, "gpus");
    }

    private Set<Allocation> keptWith(String checkpoint) {
        var tree = new HostTree(root).write("kubelet/plugins/gpu.nvidia.com/checkpoint.json", checkpoint);
        return AdminAccess.without(Set.of(WATCHED, USED, OF_NAMESAKE), tree.host(), Path.of("/kubelet"));
    }

    @Test
    void onlyTheDevicesThatAClaimHasForAdminAccessAreLeftOut() {
        assertThat(keptWith("""
                {"checksum": 1, "v1": {}, "v2": {"preparedClaims": {"1": {"namespace": "monitoring", "name": "gpus",
                  "status": {"allocation": {"devices": {"results": [
                    {"device": "gpu-0", "adminAccess": true}, {"device": "gpu-1", "adminAccess": null}]}}}}}}}
                """)).containsExactlyInAnyOrder(USED, OF_NAMESAKE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{'v2': {",
                "{'v3': {}}",
                "{'v2': {}}",
                "{'v2': {'preparedClaims': {'1': null}}}"
            })
    void aCheckpointThatIsNotUnderstoodLeavesNothingOut(String checkpoint) {
        assertThat(keptWith(checkpoint.replace('\'', '"'))).hasSize(3);
    }
}
