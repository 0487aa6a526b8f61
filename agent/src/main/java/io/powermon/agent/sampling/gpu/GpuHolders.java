package io.powermon.agent.sampling.gpu;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.sampling.gpu.GpuAllocations.Part;
import io.powermon.energy.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Who pays for each GPU, or why that cannot be told. Each GPU is in one of the two maps, by its id. No reason names a pod,
 * since it goes into the node's status.
 */
public record GpuHolders(Map<String, GpuHolding> known, Map<String, String> unknown) {
    /** As NAMESPACE/NAME. KAI's namespace is a setting, and the prefix of its pods' names is not. */
    private static final Pattern KAI_PLACEHOLDER = Pattern.compile("kai-resource-reservation/.*|.*/gpu-reservation-.*");

    private record Claim(String namespace, String name) {
        static Claim of(Allocation allocation) {
            return new Claim(allocation.pod().namespace(), allocation.claim());
        }

        boolean isExclusive() {
            return !name.isEmpty();
        }
    }

    /** {@code current} is false if the list is an old one, so that what seems free may have been given away since. */
    public static GpuHolders of(
            List<GpuReport> gpus, Set<Allocation> listed, boolean current, Map<PodName, String> runningUids) {
        // Before Kubernetes 1.34, the kubelet lists finished pods too.
        var allocations = new GpuAllocations(listed.stream()
                .filter(allocation -> runningUids.containsKey(allocation.pod()))
                .toList());
        Map<String, List<Part>> partsByGpu = new HashMap<>();
        gpus.forEach(gpu -> partsByGpu.put(gpu.id(), allocations.match(gpu)));
        List<Allocation> unmatched = allocations.unmatched();
        // AMD names a first partition as it does a whole GPU, so a partition on no GPU casts doubt on all.
        boolean hiddenPartitions = unmatched.stream().anyMatch(DeviceNames::mayBeAmdPartition)
                && partsByGpu.values().stream().noneMatch(List::isEmpty);
        Set<Claim> overlapping = overlappingClaims(partsByGpu);
        Set<String> paidInFull = gpus.stream()
                .filter(gpu -> current && gpu.busy())
                .map(GpuReport::id)
                .collect(toSet());

        var holders = new GpuHolders(new HashMap<>(), new HashMap<>());
        partsByGpu.forEach((id, parts) -> whyUntrusted(parts, overlapping)
                .or(() -> hiddenPartitions || hasFreePart(parts)
                        ? unmatched.stream().findFirst().map(GpuHolders::whyUnmatched)
                        : Optional.empty())
                .ifPresentOrElse(
                        reason -> holders.unknown.put(id, reason),
                        () -> holders.known.put(id, holding(parts, paidInFull.contains(id), runningUids))));
        return holders;
    }

    /** DRA gives a device to a second claim only for admin access, which is for monitors. */
    private static Set<Claim> overlappingClaims(Map<String, List<Part>> partsByGpu) {
        Set<Claim> overlapping = new HashSet<>();
        for (List<Part> parts : partsByGpu.values()) {
            for (Part part : parts) {
                Set<Claim> claims = part.shares().stream().map(Claim::of).collect(toSet());
                if (claims.size() > 1) {
                    claims.stream().filter(Claim::isExclusive).forEach(overlapping::add);
                }
            }
        }
        return overlapping;
    }

    private static Optional<String> whyUntrusted(List<Part> parts, Set<Claim> overlapping) {
        if (parts.isEmpty()) {
            return Optional.of("the partitions of a GPU cannot be listed; check its driver");
        }
        for (Allocation share :
                parts.stream().flatMap(part -> part.shares().stream()).toList()) {
            if (KAI_PLACEHOLDER
                    .matcher(share.pod().namespace() + "/" + share.pod().name())
                    .matches()) {
                return Optional.of("KAI Scheduler's placeholder holds a GPU for pods that the kubelet does not list");
            } else if (overlapping.contains(Claim.of(share))) {
                return Optional.of("several ResourceClaims have one GPU, and it is not known which has admin access");
            } else if (share.mayHaveAdminAccess()) {
                return Optional.of(
                        "the checkpoint of NVIDIA's DRA driver does not say whether a claim has admin access");
            }
        }
        return Optional.empty();
    }

    private static boolean hasFreePart(List<Part> parts) {
        return parts.stream().anyMatch(part -> part.shares().isEmpty());
    }

    private static String whyUnmatched(Allocation allocation) {
        return "a pod holds %s of %s, which matches no GPU"
                .formatted(Printable.of(allocation.device(), 64), Printable.of(allocation.allocator(), 64));
    }

    /**
     * A partition's part goes by its size, and a sharer's by the shares that it holds.
     *
     * @param paidInFull the free partitions get no part, since a GPU's work is that of its holders
     */
    private static GpuHolding holding(List<Part> parts, boolean paidInFull, Map<PodName, String> runningUids) {
        Map<PodName, Double> fractions = new HashMap<>();
        for (Part part : parts) {
            part.shares()
                    .forEach(share -> fractions.merge(
                            share.pod(), part.fraction() / part.shares().size(), Double::sum));
        }
        double whole = paidInFull
                ? fractions.values().stream().mapToDouble(Double::doubleValue).sum()
                : 1;
        List<GpuHolding.Holder> holders = new ArrayList<>();
        fractions.forEach((pod, fraction) ->
                holders.add(new GpuHolding.Holder(requireNonNull(runningUids.get(pod)), pod, fraction / whole)));
        return new GpuHolding(
                holders,
                holders.size() > 1
                        || parts.stream().anyMatch(Part::migInstance)
                        || (!holders.isEmpty() && hasFreePart(parts)));
    }
}
