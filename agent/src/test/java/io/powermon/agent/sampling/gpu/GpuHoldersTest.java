package io.powermon.agent.sampling.gpu;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.host.kubelet.AllocatorCheckpoints;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuHoldersTest {
    private static final GpuPartition WHOLE =
            new GpuPartition(Set.of("GPU-1", "nvidia0", "gpu-0", "0000:03:00.0", "card1"), 1);

    private static final String UUID = "GPU-0a1b2c3d-0000-4000-8000-000000000002";
    private static final GpuReport FIRST = gpu("GPU-1", List.of(WHOLE));
    private static final GpuReport SECOND = gpu(UUID, List.of(new GpuPartition(Set.of(UUID, "gpu-1"), 1)));
    private static final GpuReport BUSY_IN_THREE = new GpuReport(
            "GPU-1",
            SourceState.Working,
            "",
            600.0,
            null,
            null,
            null,
            true,
            List.of(
                    new GpuPartition(Set.of("MIG-a"), 3),
                    new GpuPartition(Set.of("MIG-b"), 1),
                    new GpuPartition(Set.of("MIG-free"), 4)),
            EnergyCounter.State.zero(0));

    private static GpuReport gpu(String id, List<GpuPartition> partitions) {
        return new GpuReport(
                id, SourceState.Working, "", 1.0, null, null, null, false, partitions, EnergyCounter.State.zero(0));
    }

    private static Allocation allocation(String pod, String allocator, String device, String claim) {
        String[] name = (pod.contains("/") ? pod : "lab/" + pod).split("/", 2);
        return new Allocation(new PodName(name[0], name[1]), allocator, device, claim, false);
    }

    /** Each pod's UID is its name. The pod {@code done} has finished. */
    private static GpuHolders holders(List<GpuReport> gpus, Allocation... allocations) {
        return GpuHolders.of(
                gpus,
                Set.of(allocations),
                true,
                Stream.of(allocations)
                        .map(Allocation::pod)
                        .filter(pod -> !pod.name().equals("done"))
                        .distinct()
                        .collect(toMap(pod -> pod, PodName::name)));
    }

    /** Each allocation is a pod, a space and a device. */
    private static Map<String, GpuHolding> holdings(String id, List<GpuPartition> partitions, String... allocations) {
        return holders(
                        List.of(gpu(id, partitions)),
                        Stream.of(allocations)
                                .map(each -> each.split(" ", 2))
                                .map(each -> allocation(each[0], "vendor.com/gpu", each[1], ""))
                                .toArray(Allocation[]::new))
                .known();
    }

    private static Map<String, Double> fractions(GpuHolding holding) {
        return holding.holders().stream().collect(toMap(GpuHolding.Holder::uid, GpuHolding.Holder::fraction));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GPU-1",
                "GPU-1::3",
                "nvidia0",
                "nvidia0/vgpu1",
                "gpu-0",
                "0000:03:00.0",
                "gpu-1-129",
                "card1-0",
                "0000-03-00-0-0x56a0"
            })
    void everyAllocatorsNameFindsTheGpu(String device) {
        assertThat(holdings("GPU-1", List.of(WHOLE), "a " + device, "b " + UUID, "b all")
                        .get("GPU-1"))
                .isEqualTo(new GpuHolding(List.of(new GpuHolding.Holder("a", new PodName("lab", "a"), 1)), false));
    }

    @Test
    void sharersAddUpToTheGpuAndAFinishedPodPaysNothing() {
        GpuHolding holding = holdings(
                        "GPU-1",
                        List.of(WHOLE),
                        "a GPU-1::0",
                        "b GPU-1::1",
                        "b GPU-1::2",
                        "b GPU-1::3",
                        "done GPU-1::0")
                .get("GPU-1");

        assertThat(fractions(holding)).isEqualTo(Map.of("a", 0.25, "b", 0.75));
        assertThat(holding.shared()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"MIG-big, MIG-small2", "nvidia0/gi1, nvidia0/gi3", "gpu-0-mig-2g20gb-14-0, gpu-0-mig-1g10gb-19-3"})
    void migGoesBySizeAndAFreeInstanceIsNobodys(String big, String small) {
        List<GpuPartition> instances = List.of(
                new GpuPartition(Set.of("MIG-big", "nvidia0/gi1", "gpu-0-mig-2g"), 28),
                new GpuPartition(Set.of("MIG-small1", "nvidia0/gi2", "gpu-0-mig-1g"), 14),
                new GpuPartition(Set.of("MIG-small2", "nvidia0/gi3", "gpu-0-mig-1g"), 14));

        assertThat(fractions(
                        holdings("GPU-1", instances, "a " + big, "b " + small).get("GPU-1")))
                .isEqualTo(Map.of("a", 0.5, "b", 0.25));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GPU-1", "GPU-1::0", "nvidia0", "gpu-0"})
    void theHolderOfAWholeGpuInMigModePaysForEachInstanceThatNoOtherHolds(String device) {
        List<GpuPartition> instances = List.of(
                new GpuPartition(Set.of("MIG-big", "nvidia0/gi1", "gpu-0-mig-3g"), 42),
                new GpuPartition(Set.of("MIG-small", "nvidia0/gi2", "gpu-0-mig-1g"), 14));

        assertThat(fractions(holdings("GPU-1", instances, "a " + device).get("GPU-1")))
                .isEqualTo(Map.of("a", 1.0));
        assertThat(fractions(holdings("GPU-1", instances, "a " + device, "b MIG-small")
                        .get("GPU-1")))
                .isEqualTo(Map.of("a", 0.75, "b", 0.25));
    }

    @Test
    void theHoldersOfAGpuAtWorkPayForItsFreeInstancesToo() {
        GpuHolding holding = holders(
                        List.of(BUSY_IN_THREE),
                        allocation("a", "nvidia.com/gpu", "MIG-a", ""),
                        allocation("b", "nvidia.com/gpu", "MIG-b", ""))
                .known()
                .get("GPU-1");

        assertThat(fractions(holding)).isEqualTo(Map.of("a", 0.75, "b", 0.25));
        assertThat(holding.shared()).isTrue();
    }

    @Test
    void byAnOldListAHolderDoesNotPayForInstancesThatMayHaveBeenGivenAway() {
        Allocation held = allocation("a", "nvidia.com/gpu", "MIG-a", "");
        GpuHolders holders = GpuHolders.of(List.of(BUSY_IN_THREE), Set.of(held), false, Map.of(held.pod(), "a"));

        assertThat(fractions(holders.known().get("GPU-1"))).isEqualTo(Map.of("a", 0.375));
    }

    @Test
    void theOnlyMigInstanceGetsTheWholeGpuAsAnEstimate() {
        var only = new GpuPartition(Set.of("MIG-small", "nvidia0/gi2", "gpu-0-mig-1g"), 14);
        GpuHolding holding = holdings("GPU-1", List.of(only), "a MIG-small").get("GPU-1");

        assertThat(fractions(holding)).isEqualTo(Map.of("a", 1.0));
        assertThat(holding.shared()).isTrue();
    }

    @Test
    void theHolderOfAFirstDieDoesNotPayForTheSecond() {
        List<GpuPartition> dies =
                List.of(new GpuPartition(Set.of("0000:03:00.0"), 1), new GpuPartition(Set.of("0000:06:00.0"), 1));

        assertThat(fractions(holdings("0000:03:00.0", dies, "a 0000:03:00.0").get("0000:03:00.0")))
                .isEqualTo(Map.of("a", 0.5));
    }

    @ParameterizedTest
    @CsvSource({"0000:03:00.0, amdgpu_xcp_1", "gpu-1-128, gpu-3-130"})
    void eachOfAmdsPartitionsPaysItsPartAndNoneDoesIfOneIsOnNoGpu(String first, String third) {
        List<GpuPartition> quarters = List.of(
                WHOLE,
                new GpuPartition(Set.of("amdgpu_xcp_0", "card2"), 1),
                new GpuPartition(Set.of("amdgpu_xcp_1", "card3"), 1),
                new GpuPartition(Set.of("amdgpu_xcp_2", "card4"), 1));

        assertThat(fractions(holdings("0000:03:00.0", quarters, "a " + first, "b " + third)
                        .get("0000:03:00.0")))
                .isEqualTo(Map.of("a", 0.25, "b", 0.25));
        assertThat(holdings("0000:03:00.0", List.of(WHOLE), "a " + first, "b " + third))
                .isEmpty();
    }

    @Test
    void theHolderOfAGpuThatCannotBeReadStopsNoOtherFromPaying() {
        GpuHolders holders = holders(
                List.of(FIRST, gpu("0000:06:00.0", List.of())),
                allocation("a", "gpu.amd.com", "gpu-1-128", "one"),
                allocation("b", "gpu.amd.com", "gpu-2-129", "two"));

        assertThat(holders.known()).containsOnlyKeys("GPU-1");
    }

    @ParameterizedTest
    @CsvSource({
        "nvidia.com/gpu, " + UUID + "-7",
        "example.com/slices, " + UUID + "-_-0",
        "gpu.nvidia.com, gpu-1-mig-19-2-1",
        "nvidia.com/mig-1g.10gb, MIG-unseen",
        "example.com/vgpu-memory, 17"
    })
    void anAllocationThatMatchesNoGpuMayBeForAnyThatSeemsFree(String allocator, String device) {
        Allocation known = allocation("a", "nvidia.com/gpu", "GPU-1", "");
        GpuHolders holders = holders(List.of(FIRST, SECOND), known, allocation("b", allocator, device, ""));

        assertThat(holders.known()).containsOnlyKeys("GPU-1");
        assertThat(holders.unknown().get(UUID)).contains(device, allocator);
        assertThat(holders(List.of(FIRST, SECOND), known, allocation("done", allocator, device, ""))
                        .unknown())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "gpu.intel.com/i915, card0-2",
        "gpu.intel.com/i915_monitoring, all",
        "gpu.nvidia.com, gpu-vfio-0",
        "compute-domain.nvidia.com, channel-0",
        "example.com/gpu-nic, 0000:5e:00.2",
        "rdma/gpu_rail0, 17",
        "net.example.com, gpu-1"
    })
    void anotherDeviceLeavesAFreeGpuFree(String allocator, String device) {
        assertThat(holders(List.of(SECOND), allocation("a", allocator, device, ""))
                        .known())
                .containsExactly(Map.entry(UUID, new GpuHolding(List.of(), false)));
    }

    @ParameterizedTest
    @CsvSource({
        "kai-resource-reservation/any, false",
        "gpu-reservations/gpu-reservation-node1-x1y2z, false",
        "kai-gpu/gpu-reservation-node1-x1y2z, false",
        "lab/my-gpu-reservation-app, true",
        "hotel-reservation/search, true"
    })
    void kaisPlaceholderDoesNotPayInAnyNamespace(String pod, boolean pays) {
        GpuHolders holders = holders(List.of(FIRST), allocation(pod, "nvidia.com/gpu", "GPU-1", ""));

        assertThat(holders.known().containsKey("GPU-1")).isEqualTo(pays);
    }

    @ParameterizedTest
    @CsvSource({"gpu.nvidia.com, gpu-0, own", "nvidia.com/gpu, GPU-1, ''"})
    void aClaimThatOverlapsAnotherHoldersPaysForNoGpu(String allocator, String device, String claim) {
        GpuHolders holders = holders(
                List.of(FIRST, SECOND),
                allocation("a", allocator, device, claim),
                allocation("monitoring/exporter", "gpu.nvidia.com", "gpu-0", "all"),
                allocation("monitoring/exporter", "gpu.nvidia.com", "gpu-1", "all"));

        assertThat(holders.known()).isEmpty();
        assertThat(holders.unknown().values()).allMatch(reason -> reason.contains("admin access"));
    }

    @ParameterizedTest
    @CsvSource({
        "gpu.nvidia.com, gpu-0, , false",
        "gpu.nvidia.com, gpu-0, true, false",
        "gpu.nvidia.com, gpu-0, false, true",
        "gpu.amd.com, gpu-1-128, , true"
    })
    void aLoneClaimOfNvidiasDriverPaysOnlyIfTheCheckpointShowsThatItIsNoMonitors(
            String driver, String device, Boolean adminAccess, boolean pays, @TempDir Path root) {
        var tree = new HostTree(root);
        if (adminAccess != null) {
            tree.write("kubelet/plugins/gpu.nvidia.com/checkpoint.json", """
                    {"v2": {"preparedClaims": {"1": {"status": {"allocation": {"devices": {"results": [
                      {"device": "gpu-0", "adminAccess": %s}]}}}}}}}
                    """.formatted(adminAccess));
        }
        Set<Allocation> corrected = new AllocatorCheckpoints(tree.host(), Path.of("/kubelet"))
                .correct(Set.of(allocation("a", driver, device, "all")), Map.of());
        GpuHolders holders = holders(List.of(FIRST), corrected.toArray(Allocation[]::new));

        assertThat(holders.known().containsKey("GPU-1")).isEqualTo(pays);
        assertThat(holders.unknown().values()).allMatch(reason -> reason.contains("admin access"));
    }

    @ParameterizedTest
    @CsvSource({"b, one", "other/b, ''"})
    void podsThatShareOneClaimOrHaveSharesOfADeviceDivideIt(String second, String claim) {
        GpuHolders holders = holders(
                List.of(FIRST),
                allocation("a", "gpu.nvidia.com", "gpu-0", claim),
                allocation(second, "gpu.nvidia.com", "gpu-0", claim));

        assertThat(fractions(holders.known().get("GPU-1"))).isEqualTo(Map.of("a", 0.5, "b", 0.5));
    }
}
