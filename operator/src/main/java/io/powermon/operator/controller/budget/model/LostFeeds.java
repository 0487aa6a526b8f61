package io.powermon.operator.controller.budget.model;

import static java.util.stream.Collectors.toSet;

import io.powermon.api.PowerBudgetStatus.PduDoubt;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the feeds that a budget's groups have lost to a change of labels. A feed is lost if a group held it and no
 * longer does, while its PDUs are still listed and some of its nodes are still in the group.
 */
final class LostFeeds {
    /** By group, and then by feed: the nodes that it had when the group last held it. */
    private final Map<String, Map<String, List<String>>> remembered = new HashMap<>();

    private final Map<String, List<Pdu>> pdusByGroup = new HashMap<>();
    private final List<PduDoubt> doubts = new ArrayList<>();

    static LostFeeds resumed(List<PduDoubt> doubts) {
        var resumed = new LostFeeds();
        for (PduDoubt doubt : doubts) {
            if (doubt.lostFeed() != null && doubt.node() != null) {
                resumed.remembered
                        .computeIfAbsent(doubt.group(), name -> new TreeMap<>())
                        .put(doubt.lostFeed(), List.of(doubt.node()));
            }
        }
        return resumed;
    }

    /** {@code listed} are by {@link Feed#nameOf}, and include the PDUs of groups that have no nodes. */
    LostFeeds next(NodeGrouping grouping, Feeds feeds, Map<String, List<Pdu>> listed) {
        var next = new LostFeeds();
        grouping.groups().forEach((group, nodes) -> {
            Map<String, List<String>> known = new TreeMap<>();
            for (Feed feed : feeds.heldBy(nodes, grouping.unlabelled())) {
                known.put(
                        feed.name(), feed.nodes().stream().map(NodeState::name).toList());
            }
            Map<String, List<String>> gone = new TreeMap<>(remembered.getOrDefault(group, Map.of()));
            gone.keySet().removeIf(feed -> known.containsKey(feed) || !listed.containsKey(feed));
            Set<String> present = gone.isEmpty()
                    ? Set.of()
                    : nodes.stream().map(NodeState::name).collect(toSet());
            gone.forEach((feed, fed) -> fed.stream()
                    .filter(present::contains)
                    .findFirst()
                    .ifPresent(node -> {
                        known.put(feed, fed);
                        next.add(group, feed, node, listed.getOrDefault(feed, List.of()));
                    }));
            next.remembered.put(group, known);
        });
        return next;
    }

    private void add(String group, String feed, String node, List<Pdu> pdus) {
        String why =
                "it counted here for node %s, but %s now has no nodes, or some outside this group; mend the labels, or take the PDU off its PowerMeter"
                        .formatted(node, feed);
        pdus.forEach(pdu ->
                pdusByGroup.computeIfAbsent(group, name -> new ArrayList<>()).add(Pdu.leftOut(pdu.name(), why)));
        doubts.add(new PduDoubt(group, null, feed, node));
    }

    Map<String, List<Pdu>> pdusByGroup() {
        return pdusByGroup;
    }

    /** What the next operator needs. */
    List<PduDoubt> doubts() {
        return doubts;
    }
}
