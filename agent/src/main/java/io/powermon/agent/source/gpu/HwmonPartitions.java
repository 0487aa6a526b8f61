package io.powermon.agent.source.gpu;

import static java.util.stream.Collectors.toSet;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.PciGpu;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The partitions of AMD's and Intel's GPUs at one moment. A GPU's first partition is its PCI device. Any further one of
 * AMD's is a platform device, and only the topology of the compute driver, KFD, says whether it is in use and on which GPU.
 */
final class HwmonPartitions {
    private static final Pattern PLATFORM_DEVICE = Pattern.compile("amdgpu_xcp.\\d+");
    private static final Pattern CARD = Pattern.compile("card\\d+");
    private static final Pattern RENDER_NODE = Pattern.compile("renderD\\d+");
    private static final Pattern KFD_NODE = Pattern.compile("\\d+");
    private static final Pattern PROPERTY = Pattern.compile("(?m)^(domain|location_id|drm_render_minor) (\\d{1,10})$");

    private final Host host;
    private final Map<String, Path> platformDevicesByRenderNode = new HashMap<>();
    private final Map<String, List<String>> renderNodesByAddress = new HashMap<>();

    HwmonPartitions(Host host) {
        this.host = host;
        for (Path device : host.optionalList(host.resolve("sys/devices/platform"), PLATFORM_DEVICE)) {
            drmNodes(device, RENDER_NODE).forEach(node -> platformDevicesByRenderNode.put(node, device));
        }
        if (!platformDevicesByRenderNode.isEmpty()) {
            host.optionalList(host.resolve("sys/class/kfd/kfd/topology/nodes"), KFD_NODE)
                    .forEach(this::addKfdNode);
        }
    }

    private void addKfdNode(Path node) {
        Map<String, Long> properties = new HashMap<>();
        Matcher line = PROPERTY.matcher(host.lines(node.resolve("properties"), PROPERTY));
        while (line.find()) {
            properties.put(line.group(1), Long.valueOf(line.group(2)));
        }
        // The bits of the PCI function hold the partition's number.
        long location = properties.getOrDefault("location_id", 0L);
        String address = "%04x:%02x:%02x.0"
                .formatted(properties.getOrDefault("domain", 0L), (location >> 8) & 0xff, (location >> 3) & 0x1f);
        renderNodesByAddress
                .computeIfAbsent(address, first -> new ArrayList<>())
                .add("renderD" + properties.get("drm_render_minor"));
    }

    /** They are of equal size. Empty if the GPU may be partitioned, and KFD does not list it. */
    List<GpuPartition> of(PciGpu gpu) {
        List<String> renderNodes = renderNodesByAddress.getOrDefault(gpu.address(), List.of());
        if (gpu.vendor() == PciGpu.Vendor.AMD && !platformDevicesByRenderNode.isEmpty() && renderNodes.isEmpty()) {
            return List.of();
        }
        Stream<Path> further =
                renderNodes.stream().flatMap(node -> Stream.ofNullable(platformDevicesByRenderNode.get(node)));
        return Stream.concat(Stream.of(gpu.folder()), further)
                .map(this::partition)
                .toList();
    }

    /** Allocators name it as its folder is named, or by its {@code cardN}. */
    private GpuPartition partition(Path device) {
        return new GpuPartition(
                Stream.concat(Stream.of(Host.name(device)), drmNodes(device, CARD))
                        .collect(toSet()),
                1);
    }

    private Stream<String> drmNodes(Path device, Pattern kind) {
        return host.optionalList(device.resolve("drm"), kind).stream().map(Host::name);
    }
}
