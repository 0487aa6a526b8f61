package io.powermon.operator.controller.budget.model;

import io.powermon.operator.controller.budget.model.RecentPower.Mean;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out a {@link Feed}'s power from its PDUs and its parts, which are its nodes and any feeds among them. A feed
 * never draws less than its parts, so readings that are well below them are not used. PDUs and nodes are read at
 * different times, so the last readings that were believed stand in for as long as they hold.
 */
final class FeedHistory {
    /** A BMC and a PDU that both work can be a tenth apart. */
    private static final double LEAST_SHARE = 0.9;

    private final Map<String, RecentPower> historyByPdu = new HashMap<>();
    private long updatedNanos;
    private @Nullable Believed believed;
    private @Nullable Contradiction contradiction;

    private record Believed(long watts, long expiresNanos) {}

    /** The parts' power when they disproved the PDUs, and the sources that have lacked a reading since they first did. */
    private record Contradiction(long watts, Set<String> gaps) {}

    /** The parts' power that the PDUs are compared with, and how a message says it. */
    private record Evidence(long watts, String words) {}

    /** {@code disprovedBy} is from an earlier operator. Its gaps are not known, so any gap keeps it. */
    FeedHistory(long nowNanos, @Nullable Long disprovedBy) {
        updatedNanos = nowNanos;
        contradiction = disprovedBy == null ? null : new Contradiction(disprovedBy, Set.of());
    }

    /** The watts that disproved the PDUs, unless they have been believed since. */
    Optional<Long> disprovedBy() {
        return Optional.ofNullable(contradiction).map(Contradiction::watts);
    }

    static boolean disproves(long partsWatts, long pduWatts) {
        return pduWatts < LEAST_SHARE * partsWatts;
    }

    /** It may be asked several times in one pass. */
    PowerSum powerOf(
            List<Pdu> pdus, PowerSum parts, Supplier<Set<String>> gaps, Duration window, Duration keep, long nowNanos) {
        long sum = Pdu.sumOf(pdus.stream().filter(Pdu::hasFreshReading).toList());
        List<Pdu> judged = pdus;
        if (pdus.stream().allMatch(Pdu::hasFreshReading)) {
            judged = check(pdus, sum, parts, gaps, nowNanos);
        } else {
            believed = null;
        }
        long pduWatts = believed == null ? sum : believed.watts;
        var pduMean = new Mean(0, true);
        for (Pdu pdu : pdus) {
            pduMean = pduMean.plus(
                    historyAfter(pdu, nowNanos - updatedNanos, keep).meanOver(window));
        }
        updatedNanos = nowNanos;
        return believed != null || !pdus.stream().allMatch(Pdu::confirmed)
                ? byPdus(judged, pduWatts, pduMean, parts)
                : lowerBound(judged, pduWatts, pduMean, parts);
    }

    /** A PDU's reading includes its nodes, so nothing is assumed for them and none is uncertain. */
    private static PowerSum byPdus(List<Pdu> pdus, long pduWatts, Mean pduMean, PowerSum parts) {
        long measured = Math.max(pduWatts, parts.measured());
        var mean = new Mean(
                Math.max(pduMean.watts(), parts.mean().watts()),
                pduMean.complete() && parts.mean().complete());
        int awaited = (int) pdus.stream().filter(pdu -> !pdu.confirmed()).count();
        long unconfirmedWatts = awaited > 0 ? Math.max(0, Pdu.sumOf(pdus) - measured) : 0;
        return new PowerSum(measured, mean, 0, 0, List.of(), awaited, unconfirmedWatts, pdus, pduWatts);
    }

    /** The higher of two lower bounds: what the PDUs that answer show, and the parts with their assumptions. */
    private static PowerSum lowerBound(List<Pdu> pdus, long pduWatts, Mean pduMean, PowerSum parts) {
        long measured = Math.max(pduWatts, parts.measured());
        long assumed = Math.max(0, parts.watts() - measured);
        return new PowerSum(
                measured,
                new Mean(Math.max(pduMean.watts(), parts.mean().watts() + parts.assumedWatts()) - assumed, false),
                assumed,
                pduWatts > parts.watts() ? 0 : parts.assumedNodes(),
                parts.uncertain(),
                parts.unconfirmed(),
                parts.unconfirmedWatts(),
                pdus,
                pduWatts);
    }

    private RecentPower historyAfter(Pdu pdu, long passNanos, Duration keep) {
        RecentPower history = historyByPdu.computeIfAbsent(pdu.name(), name -> new RecentPower());
        if (believed != null && pdu.energy() != null) {
            history.addEnergy(pdu.energy(), PduReadings.MAX_WATTS, keep);
        } else {
            history.addWatts(pdu.hasFreshReading() ? Pdu.sumOf(List.of(pdu)) : 0, believed != null, passNanos, keep);
        }
        return history;
    }

    /** Gives the PDUs back, marked as disproved if their parts draw clearly more than {@code sum}. */
    private List<Pdu> check(List<Pdu> pdus, long sum, PowerSum parts, Supplier<Set<String>> gaps, long nowNanos) {
        long shown = parts.measured() + parts.unconfirmedWatts();
        Optional<Evidence> earlier = earlierEvidence(shown, sum, parts, gaps);
        Evidence evidence = earlier.orElseGet(() -> new Evidence(shown, "draw " + shown + " W"));
        if (!disproves(evidence.watts, sum)) {
            contradiction = null;
            believed = new Believed(sum, nowNanos + pdus.get(0).lifetime().toNanos());
        }
        if (believed != null && nowNanos - believed.expiresNanos <= 0) {
            return pdus;
        }
        believed = null;
        if (earlier.isEmpty()) {
            contradiction = new Contradiction(shown, lastingGaps(parts, gaps));
        }
        String why = "the PDUs read %d W where their nodes %s; list every feed, and check the scale"
                .formatted(sum, evidence.words);
        return pdus.stream().map(pdu -> pdu.disproved(why)).toList();
    }

    /** Sources that are lost do not take back what they have shown, unless less is assumed for them. */
    private Optional<Evidence> earlierEvidence(long shown, long sum, PowerSum parts, Supplier<Set<String>> gaps) {
        if (contradiction == null || shown >= contradiction.watts) {
            return Optional.empty();
        }
        var lost = new TreeSet<>(gaps.get());
        lost.removeAll(contradiction.gaps);
        String drew = "drew " + contradiction.watts + " W";
        if (!lost.isEmpty()) {
            return Optional.of(new Evidence(contradiction.watts, drew + " until " + lost.first() + " was lost"));
        }
        return parts.assumedWatts() > 0 && disproves(parts.watts(), sum)
                ? Optional.of(new Evidence(contradiction.watts, drew))
                : Optional.empty();
    }

    /** The sources that have lacked a reading ever since the PDUs were first disproved. */
    private Set<String> lastingGaps(PowerSum parts, Supplier<Set<String>> gaps) {
        // A source that is not yet confirmed counts with its last report, so it is no gap.
        Set<String> lacking = new HashSet<>(parts.unconfirmed() > 0 ? Set.of() : gaps.get());
        if (contradiction != null) {
            // A source that was lost meanwhile stays so, also when the others show more.
            lacking.retainAll(contradiction.gaps);
        }
        return lacking;
    }
}
