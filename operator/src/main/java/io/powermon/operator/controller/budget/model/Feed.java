package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Some PDUs, and the nodes whose whole power they measure together. That is usually a rack. */
record Feed(List<Pdu> pdus, List<NodeState> nodes) {
    /** The same from one pass to the next. */
    record Key(Set<String> pdus, Set<String> nodes) {}

    Key key() {
        return new Key(
                pdus.stream().map(Pdu::name).collect(toSet()),
                nodes.stream().map(NodeState::name).collect(toSet()));
    }

    /** Returns feeds that can be added up, since no two share a node or a PDU. Of two that overlap, the larger stays. */
    static List<Feed> withoutOverlap(List<Feed> feeds) {
        List<Feed> largestFirst = new ArrayList<>(feeds);
        largestFirst.sort(comparing((Feed feed) -> -feed.nodes.size())
                .thenComparing(feed -> -feed.pdus.size())
                .thenComparing(feed -> feed.pdus.get(0).name()));
        Set<NodeState> takenNodes = new HashSet<>();
        Set<Pdu> takenPdus = new HashSet<>();
        List<Feed> kept = new ArrayList<>();
        for (Feed feed : largestFirst) {
            if (!Collections.disjoint(takenNodes, feed.nodes)) {
                continue;
            }
            List<Feed> sharing = Collections.disjoint(takenPdus, feed.pdus)
                    ? List.of()
                    : kept.stream()
                            .filter(other -> !Collections.disjoint(other.pdus, feed.pdus))
                            .toList();
            sharing.forEach(kept::remove);
            kept.add(sharing.stream().reduce(feed, Feed::join));
            takenNodes.addAll(feed.nodes);
            takenPdus.addAll(feed.pdus);
        }
        return kept;
    }

    private Feed join(Feed other) {
        return new Feed(
                Stream.concat(other.pdus.stream(), pdus.stream()).distinct().toList(),
                Stream.concat(other.nodes.stream(), nodes.stream()).toList());
    }
}
