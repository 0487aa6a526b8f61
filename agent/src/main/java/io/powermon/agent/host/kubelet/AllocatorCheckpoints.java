package io.powermon.agent.host.kubelet;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter.Inclusion;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.json.Json;
import io.powermon.energy.reading.SourceFault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Corrects the kubelet's list from the checkpoints of those that allocate devices. Their formats are private, so one that
 * is missing or not understood adds and removes nothing, and leaves the claims of NVIDIA's driver in doubt.
 *
 * @param kubeletFolder as the host sees it
 */
public record AllocatorCheckpoints(Host host, Path kubeletFolder) {
    private static final String OF_DEVICE_PLUGINS = "device-plugins/kubelet_internal_checkpoint";
    private static final String NVIDIA_DRA = "gpu.nvidia.com";
    private static final String OF_NVIDIA_DRA = "plugins/" + NVIDIA_DRA + "/checkpoint.json";
    private static final int MAX_BYTES = 512 << 10;

    private record ClaimedDevice(String namespace, String claim, String device) {}

    /** {@code running} has the running pods by UID. */
    public Set<Allocation> correct(Set<Allocation> listed, Map<String, PodName> running) {
        Set<Allocation> allocations = new HashSet<>(withoutMonitors(listed));
        allocations.addAll(ofDevicePlugins(running));
        return allocations;
    }

    /** These include an init container's devices, which the list lacks though the pod keeps them until it ends. */
    private Set<Allocation> ofDevicePlugins(Map<String, PodName> running) {
        Set<Allocation> allocations = new HashSet<>();
        for (JsonNode entry : read(OF_DEVICE_PLUGINS, "/Data/PodDeviceEntries")) {
            PodName pod = running.get(entry.path("PodUID").asText());
            String resource = entry.path("ResourceName").asText();
            if (pod != null) {
                for (JsonNode ofNumaNode : entry.path("DeviceIDs")) {
                    ofNumaNode.forEach(id -> allocations.add(new Allocation(pod, resource, id.asText(), "", false)));
                }
            }
        }
        return allocations;
    }

    /** The list has a monitor's claim like any other. The flag is only in the ResourceClaim, and in the driver's copy of it. */
    private Set<Allocation> withoutMonitors(Set<Allocation> listed) {
        Set<ClaimedDevice> watched = new HashSet<>();
        // By device alone, so that a checkpoint that does not name its claims still clears them.
        Set<String> used = new HashSet<>();
        for (JsonNode claim : read(OF_NVIDIA_DRA, "/v2/preparedClaims")) {
            for (JsonNode result : claim.at("/status/allocation/devices/results")) {
                String device = result.path("device").asText();
                if (result.path("adminAccess").asBoolean()) {
                    watched.add(new ClaimedDevice(
                            claim.path("namespace").asText(), claim.path("name").asText(), device));
                } else {
                    used.add(device);
                }
            }
        }
        return listed.stream()
                .filter(each ->
                        !watched.contains(new ClaimedDevice(each.pod().namespace(), each.claim(), each.device())))
                .map(each ->
                        each.allocator().equals(NVIDIA_DRA) && !used.contains(each.device()) ? each.inDoubt() : each)
                .collect(toSet());
    }

    /** Keeps only the part at {@code pointer}, to spare the heap. */
    private JsonNode read(String file, String pointer) {
        try (InputStream in = Files.newInputStream(
                        host.inRootFileSystem(kubeletFolder.resolve(file).toString()));
                JsonParser part = new FilteringParserDelegate(
                        Json.MAPPER.createParser(in.readNBytes(MAX_BYTES)),
                        new JsonPointerBasedFilter(pointer),
                        Inclusion.ONLY_INCLUDE_ALL,
                        false)) {
            return Objects.requireNonNullElse(Json.MAPPER.<JsonNode>readTree(part), MissingNode.getInstance());
        } catch (IOException | SourceFault unreadable) {
            return MissingNode.getInstance();
        }
    }
}
