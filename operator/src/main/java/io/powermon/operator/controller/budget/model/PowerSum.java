package io.powermon.operator.controller.budget.model;

import io.powermon.api.NodePowerStatus;
import io.powermon.operator.controller.budget.model.RecentPower.Mean;
import io.powermon.operator.controller.node.model.AssumedWatts;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The power of some nodes and feeds, with what keeps it from being whole.
 *
 * @param measured the sum of the readings, some of which may be lower bounds
 * @param mean of those readings
 * @param assumedWatts what the assumptions add to their nodes' partial readings
 * @param uncertain the nodes with neither a reliable whole-node reading nor assumed watts, and no PDU that stands in
 * @param unconfirmed how many of those, or of the PDUs, the operator has yet to hear from
 * @param unconfirmedWatts what their last reports, whose age is not known, would add
 * @param pduWatts the sum of the PDUs' readings
 */
record PowerSum(
        long measured,
        Mean mean,
        long assumedWatts,
        int assumedNodes,
        List<NodeState> uncertain,
        int unconfirmed,
        long unconfirmedWatts,
        List<Pdu> pdus,
        long pduWatts) {

    /** {@code group} holds {@code nodes}, and may hold the node at which one of them is counted. */
    static PowerSum ofNodes(List<NodeState> nodes, List<NodeState> group, Function<NodeState, Mean> means) {
        long measured = 0;
        var mean = new Mean(0, true);
        long assumedWatts = 0;
        int assumedNodes = 0;
        int unconfirmed = 0;
        long unconfirmedWatts = 0;
        List<NodeState> uncertain = new ArrayList<>();
        for (NodeState node : nodes) {
            measured += node.leastWatts();
            if (node.hasReliableWholeNodeReading()) {
                mean = mean.plus(means.apply(node));
                continue;
            } else if (isCountedAmong(group, node)) {
                continue;
            }
            // A node whose parts alone draw more has disproved its assumption.
            Optional<Integer> assumed =
                    node.assumedWatts().map(AssumedWatts::watts).filter(watts -> watts >= node.leastWatts());
            // One that is not yet confirmed may well have a reading, so nothing is assumed yet.
            boolean confirmed = node.readingState() != ReadingState.UNCONFIRMED;
            if (confirmed && assumed.isPresent()) {
                assumedWatts += assumed.get() - node.leastWatts();
                assumedNodes++;
                mean = mean.plus(new Mean(node.leastWatts(), true));
                continue;
            }
            uncertain.add(node);
            mean = mean.plus(new Mean(means.apply(node).watts(), confirmed));
            if (!confirmed) {
                unconfirmed++;
                unconfirmedWatts += Optional.ofNullable(node.report())
                        .map(NodePowerStatus::watts)
                        .orElse(0);
            }
        }
        return new PowerSum(
                measured, mean, assumedWatts, assumedNodes, uncertain, unconfirmed, unconfirmedWatts, List.of(), 0);
    }

    private static boolean isCountedAmong(List<NodeState> nodes, NodeState node) {
        String host = node.hostCountedAt();
        return host != null && nodes.stream().anyMatch(other -> other.name().equals(host));
    }

    /** Adds no power, and keeps a sum from being whole. */
    static PowerSum ofLost(List<Pdu> pdus) {
        return new PowerSum(0, new Mean(0, true), 0, 0, List.of(), 0, 0, pdus, 0);
    }

    /** Takes sums that share no node and no PDU. */
    static PowerSum of(List<PowerSum> parts) {
        return new PowerSum(
                parts.stream().mapToLong(PowerSum::measured).sum(),
                parts.stream().map(PowerSum::mean).reduce(new Mean(0, true), Mean::plus),
                parts.stream().mapToLong(PowerSum::assumedWatts).sum(),
                parts.stream().mapToInt(PowerSum::assumedNodes).sum(),
                parts.stream().flatMap(part -> part.uncertain.stream()).toList(),
                parts.stream().mapToInt(PowerSum::unconfirmed).sum(),
                parts.stream().mapToLong(PowerSum::unconfirmedWatts).sum(),
                parts.stream().flatMap(part -> part.pdus.stream()).toList(),
                parts.stream().mapToLong(PowerSum::pduWatts).sum());
    }

    long watts() {
        return measured + assumedWatts;
    }

    boolean hasEveryPdu() {
        return pdus.stream().allMatch(Pdu::isBelieved);
    }

    boolean awaitsAPdu() {
        return !pdus.stream().allMatch(Pdu::confirmed);
    }

    boolean isWhole() {
        return uncertain.isEmpty() && hasEveryPdu();
    }
}
