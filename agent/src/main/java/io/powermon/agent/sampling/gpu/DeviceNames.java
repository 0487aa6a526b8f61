package io.powermon.agent.sampling.gpu;

import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.host.kubelet.Allocation;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How device plugins and DRA drivers name GPUs and their parts. */
final class DeviceNames {
    /** A time slice or MPS share, as NVIDIA's, GKE's and Intel's plugins name it. */
    private static final Pattern SHARE = Pattern.compile("(.*)(?:::\\d+|/vgpu\\d+)|(card\\d+)-\\d+");

    private static final Pattern AMD_DRA = Pattern.compile("gpu-(\\d+)-\\d+");
    private static final Pattern INTEL_DRA =
            Pattern.compile("(\\p{XDigit}{4})-(\\p{XDigit}{2})-(\\p{XDigit}{2})-(\\d)-0x.*");

    /** By UUID, minor number or PCI address. {@code all} is what Intel's plugin gives to monitors. */
    private static final Pattern WHOLE_DEVICE =
            Pattern.compile("GPU(-\\p{XDigit}+){5}|(nvidia|gpu-|gpu-vfio-|card)\\d+|[\\p{XDigit}:]+\\.\\d|all");

    private static final Pattern GPU_ID = Pattern.compile("(GPU-|MIG-|amdgpu_xcp).*");

    /** Such as {@code gpu.amd.com}, {@code nvidia.com/gpu.shared} or {@code volcano.sh/vgpu-number}. */
    private static final Pattern GPU_ALLOCATOR = Pattern.compile("(.*/)?(v?gpu|mig)\\b.*");

    private static final Pattern GPU_VENDOR = Pattern.compile("nvidia|amd|gpu");

    private DeviceNames() {}

    /** Without its share, and as a {@code GpuPartition} spells it. */
    static String of(Allocation allocation) {
        Matcher share = SHARE.matcher(allocation.device());
        if (share.matches()) {
            return requireNonNullElse(share.group(1), share.group(2));
        }
        Matcher amd = AMD_DRA.matcher(allocation.device());
        Matcher intel = INTEL_DRA.matcher(allocation.device());
        return amd.matches()
                ? "card" + amd.group(1)
                : intel.matches() ? intel.replaceFirst("$1:$2:$3.$4") : allocation.device();
    }

    /** UUIDs and PCI addresses are unique whatever the resource is called. A name such as {@code gpu-0} is not. */
    static boolean mayMatch(Allocation allocation) {
        return !allocation.device().startsWith("gpu-")
                || GPU_VENDOR.matcher(allocation.allocator()).find();
    }

    /**
     * Whether an allocation that matches no GPU may be for one of them all the same. The name of a whole device is exact,
     * so that is another device, such as an integrated GPU or a network card.
     */
    static boolean mayBeOfAnyGpu(Allocation allocation) {
        boolean ofGpu = GPU_ID.matcher(allocation.device()).matches()
                || GPU_ALLOCATOR.matcher(allocation.allocator()).matches();
        return mayBeAmdPartition(allocation)
                || (ofGpu && !WHOLE_DEVICE.matcher(of(allocation)).matches());
    }

    static boolean mayBeAmdPartition(Allocation allocation) {
        return allocation.device().startsWith("amdgpu_xcp")
                || AMD_DRA.matcher(allocation.device()).matches();
    }
}
