package io.powermon.operator.controller.node.model;

import io.fabric8.kubernetes.api.model.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that run on one kernel, as on kind or k3d, by their boot id. Each would measure the whole host, so
 * only the first by name does.
 */
public final class SharedHosts {
    private final Map<String, String> bootIdByNode = new HashMap<>();
    private final Map<String, NavigableSet<String>> nodesByBootId = new HashMap<>();

    /** {@code node} is null if it is gone or has no monitor. Returns the other nodes whose part may have changed. */
    public Set<String> update(String name, @Nullable Node node) {
        String bootId = Optional.ofNullable(node)
                .map(Node::getStatus)
                .map(status -> status.getNodeInfo())
                .map(info -> info.getBootID())
                .filter(id -> !id.isEmpty())
                .orElse(null);
        String before = bootId == null ? bootIdByNode.remove(name) : bootIdByNode.put(name, bootId);
        if (Objects.equals(before, bootId)) {
            return Set.of();
        }
        Set<String> affected = new HashSet<>();
        nodesByBootId.computeIfPresent(before, (id, nodes) -> {
            nodes.remove(name);
            affected.addAll(nodes);
            return nodes.isEmpty() ? null : nodes;
        });
        if (bootId != null) {
            NavigableSet<String> nodes = nodesByBootId.computeIfAbsent(bootId, id -> new TreeSet<>());
            affected.addAll(nodes);
            nodes.add(name);
        }
        return affected;
    }

    /** The other node that measures this one's host, if there is one. */
    public @Nullable String countedAt(String name) {
        NavigableSet<String> nodes = nodesByBootId.get(bootIdByNode.get(name));
        return nodes == null || nodes.first().equals(name) ? null : nodes.first();
    }
}
