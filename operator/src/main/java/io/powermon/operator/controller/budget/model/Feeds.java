package io.powermon.operator.controller.budget.model;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The feeds of all budgets in one pass. Finds those that a group holds. */
final class Feeds {
    private final Map<NodeState, List<Feed>> byNode = new HashMap<>();
    private final Map<String, Feed> byName = new HashMap<>();

    Feeds(List<Feed> feeds) {
        for (Feed feed : feeds) {
            byName.put(feed.name(), feed);
            feed.nodes()
                    .forEach(node -> byNode.computeIfAbsent(node, unused -> new ArrayList<>())
                            .add(feed));
        }
    }

    @Nullable
    Feed named(String name) {
        return byName.get(name);
    }

    /** Those with some nodes among {@code nodes}, and the rest among {@code spare}. They may overlap. */
    List<Feed> heldBy(List<NodeState> nodes, Set<NodeState> spare) {
        if (byNode.isEmpty()) {
            return List.of();
        }
        IdentityHashMap<Feed, Long> held = nodes.stream()
                .flatMap(node -> byNode.getOrDefault(node, List.of()).stream())
                .collect(groupingBy(identity(), IdentityHashMap::new, counting()));
        held.entrySet().removeIf(feed -> !isCovered(feed.getKey(), feed.getValue(), spare));
        return List.copyOf(held.keySet());
    }

    /** The outermost of those that are held and wanted, which can be added up. */
    List<Feed> among(List<NodeState> nodes, Set<NodeState> spare, Predicate<Feed> wanted) {
        return Feed.withoutOverlap(heldBy(nodes, spare).stream().filter(wanted).toList()).stream()
                .filter(wanted)
                .toList();
    }

    /** The sizes come first, or each rack would go through all the nodes of its hall's feed. */
    private static boolean isCovered(Feed feed, long heldNodes, Set<NodeState> spare) {
        long missing = feed.nodes().size() - heldNodes;
        return missing == 0
                || (missing <= spare.size()
                        && feed.nodes().stream().filter(spare::contains).count() == missing);
    }
}
