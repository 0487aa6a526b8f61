package io.powermon.agent.sampling.gpu;

import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.source.gpu.GpuPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Matches the kubelet's allocations to the partitions of GPUs, and keeps those that match none. */
final class GpuAllocations {
    /** Its group is the name of the whole GPU, for GKE's plugin or NVIDIA's DRA driver. */
    private static final Pattern MIG_INSTANCE = Pattern.compile("(nvidia\\d+|gpu-\\d+)(?:/gi|-mig-).*");

    private static final Pattern NVIDIA_DRA_MIG = Pattern.compile("(gpu-\\d+-mig-\\d+g).*");

    /** The allocations of each device, by the name that the device has without its share. */
    private final Map<String, List<Allocation>> byDevice = new TreeMap<>();

    private final Set<String> matched = new HashSet<>();

    /**
     * One partition and its allocations.
     *
     * @param fraction its part of the GPU, by size
     * @param migInstance it was given out as a MIG instance, and not with its whole GPU
     */
    record Part(double fraction, List<Allocation> shares, boolean migInstance) {}

    GpuAllocations(Collection<Allocation> allocations) {
        for (Allocation allocation : allocations) {
            if (DeviceNames.mayMatch(allocation)) {
                byDevice.computeIfAbsent(DeviceNames.of(allocation), first -> new ArrayList<>())
                        .add(allocation);
            }
        }
    }

    /** Empty if the GPU's partitions are not known. Call it once for each GPU. */
    List<Part> match(GpuReport gpu) {
        List<String> wholeNames = namesOfWholeMigGpu(gpu);
        List<Allocation> ofWhole = take(wholeNames.stream());
        double wholeSize =
                gpu.partitions().stream().mapToDouble(GpuPartition::size).sum();
        List<Part> parts = new ArrayList<>();
        for (GpuPartition partition : gpu.partitions()) {
            List<Allocation> own = take(Stream.concat(partition.names().stream(), namedByProfile(partition)));
            parts.add(new Part(
                    partition.size() / wholeSize,
                    own.isEmpty() ? ofWhole : own,
                    !own.isEmpty() && !wholeNames.isEmpty()));
        }
        return parts;
    }

    /** Those that no call of {@link #match} took, and that may be for one of the GPUs nevertheless. */
    List<Allocation> unmatched() {
        return byDevice.entrySet().stream()
                .filter(device -> !matched.contains(device.getKey()))
                .flatMap(device -> device.getValue().stream())
                .filter(DeviceNames::mayBeOfAnyGpu)
                .toList();
    }

    private List<Allocation> take(Stream<String> devices) {
        List<Allocation> taken = new ArrayList<>();
        for (String device : devices.toList()) {
            if (matched.add(device)) {
                taken.addAll(byDevice.getOrDefault(device, List.of()));
            }
        }
        return taken;
    }

    /** A plugin that ignores MIG, as NVIDIA's does by default, gives out the whole GPU with all its instances. */
    private static List<String> namesOfWholeMigGpu(GpuReport gpu) {
        return gpu.partitions().stream()
                .flatMap(partition -> partition.names().stream())
                .map(MIG_INSTANCE::matcher)
                .filter(Matcher::matches)
                .flatMap(instance -> Stream.of(gpu.id(), instance.group(1)))
                .toList();
    }

    /** NVIDIA's DRA driver names a MIG instance by its profile. Instances of one size weigh the same, so any will do. */
    private Stream<String> namedByProfile(GpuPartition partition) {
        return byDevice.keySet().stream()
                .filter(device -> {
                    Matcher mig = NVIDIA_DRA_MIG.matcher(device);
                    return mig.matches() && partition.names().contains(mig.group(1)) && !matched.contains(device);
                })
                .limit(1);
    }
}
