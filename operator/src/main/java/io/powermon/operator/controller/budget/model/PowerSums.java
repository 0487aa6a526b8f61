package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds up each group's power in one pass. A feed counts in every group that holds all of its nodes, whichever budget its
 * PDUs name. It takes over the histories that it needs from the pass before, and the rest are dropped with that.
 */
final class PowerSums {
    private final Map<NodeState, List<Feed>> feedsByNode = new HashMap<>();
    private final Duration longestWindow;
    private final long nowNanos;
    private final long passNanos;
    private final Map<String, NodeHistory> earlierNodes;
    private final Map<Feed.Key, FeedHistory> earlierFeeds;
    private final Map<String, NodeHistory> nodeHistories = new HashMap<>();
    private final Map<Feed.Key, FeedHistory> feedHistories = new HashMap<>();

    PowerSums(List<Feed> feeds, Duration longestWindow, long nowNanos, @Nullable PowerSums last) {
        for (Feed feed : feeds) {
            feed.nodes()
                    .forEach(node -> feedsByNode
                            .computeIfAbsent(node, unused -> new ArrayList<>())
                            .add(feed));
        }
        this.longestWindow = longestWindow;
        this.nowNanos = nowNanos;
        passNanos = last == null ? 0 : nowNanos - last.nowNanos;
        earlierNodes = last == null ? Map.of() : last.nodeHistories;
        earlierFeeds = last == null ? Map.of() : last.feedHistories;
    }

    /**
     * Gives one group's power.
     *
     * @param unlabelled the budget's nodes that are in no group. One that has just joined a rack must not take its PDUs out of its row
     * @param ownPdus those that name this group
     */
    GroupPower ofGroup(
            List<NodeState> nodes, Set<NodeState> unlabelled, List<Pdu> ownPdus, int overheadWatts, Duration window) {
        List<Feed> feeds = ownPdus.isEmpty()
                ? feedsAmong(nodes, unlabelled, Integer.MAX_VALUE)
                : List.of(new Feed(ownPdus, nodes));
        PowerSum ofNodes = sum(nodes, List.of(), window);
        return new GroupPower(
                feeds.isEmpty() ? ofNodes : sum(nodes, feeds, window),
                ofNodes,
                nodes.size(),
                overheadWatts,
                feeds.size() == 1 && Set.copyOf(feeds.get(0).nodes()).containsAll(nodes));
    }

    /** Those with at most that many nodes, of which some are among {@code nodes}, and the rest among {@code spare}. */
    private List<Feed> feedsAmong(List<NodeState> nodes, Set<NodeState> spare, int mostNodes) {
        if (feedsByNode.isEmpty()) {
            return List.of();
        }
        IdentityHashMap<Feed, Long> held = nodes.stream()
                .flatMap(node -> feedsByNode.getOrDefault(node, List.of()).stream())
                .collect(groupingBy(identity(), IdentityHashMap::new, counting()));
        held.entrySet()
                .removeIf(feed -> feed.getValue() > mostNodes || !isCovered(feed.getKey(), feed.getValue(), spare));
        return Feed.withoutOverlap(List.copyOf(held.keySet())).stream()
                .filter(joined -> joined.nodes().size() <= mostNodes)
                .toList();
    }

    /** The sizes come first, or each rack would go through all the nodes of its hall's feed. */
    private static boolean isCovered(Feed feed, long heldNodes, Set<NodeState> spare) {
        long missing = feed.nodes().size() - heldNodes;
        return missing == 0
                || (missing <= spare.size()
                        && feed.nodes().stream().filter(spare::contains).count() == missing);
    }

    private PowerSum sum(List<NodeState> nodes, List<Feed> feeds, Duration window) {
        if (feeds.isEmpty()) {
            return PowerSum.ofNodes(nodes, nodes, node -> historyOf(node).meanOver(window));
        }
        Set<NodeState> fed = new HashSet<>();
        List<PowerSum> parts = new ArrayList<>();
        for (Feed feed : feeds) {
            fed.addAll(feed.nodes());
            PowerSum inside = sum(
                    feed.nodes(),
                    feedsAmong(feed.nodes(), Set.of(), feed.nodes().size() - 1),
                    window);
            parts.add(historyOf(feed).powerOf(feed.pdus(), inside, window, longestWindow, nowNanos));
        }
        List<NodeState> others =
                nodes.stream().filter(node -> !fed.contains(node)).toList();
        parts.add(PowerSum.ofNodes(others, nodes, node -> historyOf(node).meanOver(window)));
        return PowerSum.of(parts);
    }

    private NodeHistory historyOf(NodeState node) {
        return nodeHistories.computeIfAbsent(node.name(), name -> {
            NodeHistory history = requireNonNullElseGet(earlierNodes.get(name), NodeHistory::new);
            history.update(node, passNanos, longestWindow);
            return history;
        });
    }

    private FeedHistory historyOf(Feed feed) {
        return feedHistories.computeIfAbsent(
                feed.key(), key -> requireNonNullElseGet(earlierFeeds.get(key), () -> new FeedHistory(nowNanos)));
    }
}
