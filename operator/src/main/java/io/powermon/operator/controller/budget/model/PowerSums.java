package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElseGet;

import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds up each group's power in one pass. A feed counts in every group that holds all of its nodes, whichever budget its
 * PDUs name. It takes over the histories that it needs from the pass before, and the rest are dropped with that.
 */
final class PowerSums {
    private final Feeds allFeeds;
    private final Map<String, List<Pdu>> lostPdus;
    private final Map<String, Long> resumedDisproofs;
    private final Duration longestWindow;
    private final long nowNanos;
    private final long passNanos;
    private final Map<String, NodeHistory> earlierNodes;
    private final Map<Feed.Key, FeedHistory> earlierFeeds;
    private final Map<String, NodeHistory> nodeHistories = new HashMap<>();
    private final Map<Feed.Key, FeedHistory> feedHistories = new HashMap<>();

    /** Both maps are by {@link Feed#nameOf}. */
    PowerSums(
            Feeds allFeeds,
            Map<String, List<Pdu>> lostPdus,
            Map<String, Long> resumedDisproofs,
            Duration longestWindow,
            long nowNanos,
            @Nullable PowerSums last) {
        this.allFeeds = allFeeds;
        this.lostPdus = lostPdus;
        this.resumedDisproofs = resumedDisproofs;
        this.longestWindow = longestWindow;
        this.nowNanos = nowNanos;
        passNanos = last == null ? 0 : nowNanos - last.nowNanos;
        earlierNodes = last == null ? Map.of() : last.nodeHistories;
        earlierFeeds = last == null ? Map.of() : last.feedHistories;
    }

    /**
     * Gives one group's power.
     *
     * @param name see {@link Feed#nameOf}
     * @param unlabelled the budget's nodes that are in no group. One that has just joined a rack must not take its PDUs out of its row
     */
    GroupPower ofGroup(
            String name, List<NodeState> nodes, Set<NodeState> unlabelled, int overheadWatts, Duration window) {
        Feed own = allFeeds.named(name);
        List<Feed> feeds = own == null ? allFeeds.among(nodes, unlabelled, feed -> true) : List.of(own);
        PowerSum ofNodes = sum(nodes, List.of(), window);
        PowerSum sum = feeds.isEmpty() ? ofNodes : sum(nodes, feeds, window);
        return new GroupPower(
                own == null ? withLostPdus(name, sum) : sum,
                ofNodes,
                nodes.size(),
                overheadWatts,
                feeds.size() == 1 && Set.copyOf(feeds.get(0).nodes()).containsAll(nodes));
    }

    /** See {@link FeedHistory#disprovedBy}. It is of the group's own PDUs. */
    Optional<Long> disprovedBy(String name) {
        return Optional.ofNullable(allFeeds.named(name))
                .flatMap(feed -> historyOf(feed).disprovedBy());
    }

    private PowerSum withLostPdus(String name, PowerSum sum) {
        List<Pdu> lost = lostPdus.get(name);
        return lost == null ? sum : PowerSum.of(List.of(sum, PowerSum.ofLost(lost)));
    }

    private PowerSum sum(List<NodeState> nodes, List<Feed> feeds, Duration window) {
        if (feeds.isEmpty()) {
            return PowerSum.ofNodes(nodes, nodes, node -> historyOf(node).meanOver(window));
        }
        Set<NodeState> fed = new HashSet<>();
        List<PowerSum> parts = new ArrayList<>();
        for (Feed feed : feeds) {
            fed.addAll(feed.nodes());
            parts.add(powerOf(feed, window));
        }
        List<NodeState> others =
                nodes.stream().filter(node -> !fed.contains(node)).toList();
        parts.add(PowerSum.ofNodes(others, nodes, node -> historyOf(node).meanOver(window)));
        return PowerSum.of(parts);
    }

    /** What a feed's PDUs read, checked against the nodes and the smaller feeds inside it. */
    private PowerSum powerOf(Feed feed, Duration window) {
        List<Feed> inner = allFeeds.among(feed.nodes(), Set.of(), part -> Feed.OUTERMOST_FIRST.compare(feed, part) < 0);
        PowerSum inside = sum(feed.nodes(), inner, window);
        Supplier<Set<String>> gaps = () -> gapsOf(feed, withLostPdus(feed.name(), inside));
        return historyOf(feed).powerOf(feed.pdus(), inside, gaps, window, longestWindow, nowNanos);
    }

    /** The sources that could disprove a feed, and lack a reading. A feed on the same nodes stops being a part when it fails. */
    private Set<String> gapsOf(Feed feed, PowerSum parts) {
        Set<String> gaps = new HashSet<>();
        parts.uncertain().forEach(node -> gaps.add("node " + node.name() + (node.leastWatts() > 0 ? " in part" : "")));
        Stream<Pdu> ofFailedTwins =
                allFeeds.among(feed.nodes(), Set.of(), other -> !other.name().equals(feed.name())).stream()
                        .filter(twin -> twin.nodes().size() == feed.nodes().size())
                        .filter(twin -> !twin.pdus().stream().allMatch(Pdu::hasFreshReading)
                                || FeedHistory.disproves(Pdu.sumOf(feed.pdus()), Pdu.sumOf(twin.pdus())))
                        .flatMap(twin -> twin.pdus().stream());
        Stream.concat(ofFailedTwins, parts.pdus().stream().filter(pdu -> !pdu.isBelieved()))
                .forEach(pdu -> gaps.add("PDU " + pdu.name()));
        return gaps;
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
                feed.key(),
                key -> requireNonNullElseGet(
                        earlierFeeds.get(key), () -> new FeedHistory(nowNanos, resumedDisproofs.get(feed.name()))));
    }
}
