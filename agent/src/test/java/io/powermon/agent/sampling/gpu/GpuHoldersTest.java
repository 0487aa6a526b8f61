package io.powermon.agent.sampling.gpu;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.SourceState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuHoldersTest {
    private static final GpuPartition WHOLE =
            new GpuPartition(Set.of("GPU-1", "nvidia0", "gpu-0", "0000:03:00.0", "card1"), 1);

    /** Each allocation is a pod, a space and a device. The pod {@code done} has finished. */
    private static Map<String, GpuHolding> holdings(String id, List<GpuPartition> partitions, String... allocations) {
        var gpu = new GpuReport(id, SourceState.Working, "", 1.0, null, false, partitions, EnergyCounter.State.zero(0));
        return GpuHolders.of(
                List.of(gpu),
                Stream.of(allocations)
                        .map(each -> new Allocation(
                                new PodName("lab", each.split(" ", 2)[0]), "vendor.com/gpu", each.split(" ", 2)[1]))
                        .collect(toSet()),
                Map.of(new PodName("lab", "a"), "a", new PodName("lab", "b"), "b"));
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
        assertThat(holdings("GPU-1", List.of(WHOLE), "a " + device, "b GPU-2", "b all")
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

    @Test
    void amdsPartitionsCannotBeToldSoNobodyIsCharged() {
        assertThat(holdings("0000:03:00.0", List.of(WHOLE), "a 0000:03:00.0", "b amdgpu_xcp_1"))
                .isEmpty();
    }
}
