package io.powermon.agent.host.kubelet;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.json.Json;
import io.powermon.energy.reading.SourceFault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a monitor's claims from its tenants'. The kubelet lists a claim with {@code adminAccess} like any other, and the
 * agent may not read ResourceClaims. But NVIDIA's DRA driver keeps a copy of each in its checkpoint.
 */
public final class AdminAccess {
    private static final String DRIVER = "gpu.nvidia.com";
    private static final int MAX_BYTES = 1 << 20;

    private record Checkpoint(@Nullable Claims v2) {}

    private record Claims(@Nullable Map<String, JsonNode> preparedClaims) {}

    private record Grant(String namespace, String claim, String device) {}

    private AdminAccess() {}

    /** The allocations that are not known to be for admin access. {@code kubeletFolder} is as the host sees it. */
    public static Set<Allocation> without(Set<Allocation> listed, Host host, Path kubeletFolder) {
        if (listed.stream().noneMatch(allocation -> allocation.allocator().equals(DRIVER))) {
            return listed;
        }
        Set<Grant> grants = new HashSet<>();
        for (JsonNode claim : claims(host, kubeletFolder).values()) {
            for (JsonNode result : claim.at("/status/allocation/devices/results")) {
                if (result.path("adminAccess").asBoolean()) {
                    grants.add(new Grant(
                            claim.path("namespace").asText(),
                            claim.path("name").asText(),
                            result.path("device").asText()));
                }
            }
        }
        return listed.stream()
                .filter(each -> !grants.contains(new Grant(each.pod().namespace(), each.claim(), each.device())))
                .collect(toSet());
    }

    /** None if the file cannot be read, as its format is the driver's own. Claims that overlap are then not billed. */
    private static Map<String, JsonNode> claims(Host host, Path kubeletFolder) {
        String file =
                kubeletFolder.resolve("plugins/" + DRIVER + "/checkpoint.json").toString();
        try (InputStream in = Files.newInputStream(host.inRootFileSystem(file))) {
            Checkpoint checkpoint = Json.MAPPER.readValue(in.readNBytes(MAX_BYTES), Checkpoint.class);
            Claims claims = checkpoint == null ? null : checkpoint.v2;
            return claims == null || claims.preparedClaims == null ? Map.of() : claims.preparedClaims;
        } catch (IOException | SourceFault unreadable) {
            return Map.of();
        }
    }
}
