package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Some PDUs, and the nodes whose whole power they measure together. That is usually a rack.
 *
 * @param name of the group that the PDUs name, with its budget's
 */
record Feed(String name, List<Pdu> pdus, List<NodeState> nodes) {
    /** A feed is checked against later ones among its nodes. So of two with the same nodes, the higher bounds the lower. */
    static final Comparator<Feed> OUTERMOST_FIRST = comparing((Feed feed) -> -feed.nodes.size())
            .thenComparingLong(feed -> Pdu.sumOf(feed.pdus))
            .thenComparing(Feed::name);

    /** The same from one pass to the next, also when nodes come and go. */
    record Key(String name, Set<String> pdus) {}

    static String nameOf(String budget, String group) {
        return budget + "/" + group;
    }

    Key key() {
        return new Key(name, pdus.stream().map(Pdu::name).collect(toSet()));
    }

    /** Returns feeds that can be added up, since no two share a node or a PDU. Of two that overlap, the outer stays. */
    static List<Feed> withoutOverlap(List<Feed> feeds) {
        Set<NodeState> takenNodes = new HashSet<>();
        Set<Pdu> takenPdus = new HashSet<>();
        List<Feed> kept = new ArrayList<>();
        for (Feed feed : feeds.stream().sorted(sharersFirst(feeds)).toList()) {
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

    /** A feed that shares a PDU must not go inside one of its own size, where it could not be joined. */
    private static Comparator<Feed> sharersFirst(List<Feed> feeds) {
        Map<Pdu, Long> feedsByPdu =
                feeds.stream().flatMap(feed -> feed.pdus.stream()).collect(groupingBy(identity(), counting()));
        return comparing((Feed feed) -> -feed.nodes.size())
                .thenComparing(feed -> feed.pdus.stream().noneMatch(pdu -> feedsByPdu.getOrDefault(pdu, 0L) > 1))
                .thenComparing(OUTERMOST_FIRST);
    }

    private Feed join(Feed other) {
        return new Feed(
                // The order of joining changes with the readings, and the key must not.
                Stream.of(name, other.name)
                        .flatMap(joined -> Stream.of(joined.split(" ")))
                        .sorted()
                        .collect(joining(" ")),
                Stream.concat(other.pdus.stream(), pdus.stream()).distinct().toList(),
                Stream.concat(other.nodes.stream(), nodes.stream()).toList());
    }
}
