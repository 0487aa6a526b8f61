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
        long measured = Math.max(pduWatts, parts.measured());
        var ofPdus = new Mean(0, true);
        for (Pdu pdu : pdus) {
            ofPdus =
                    ofPdus.plus(historyAfter(pdu, nowNanos - updatedNanos, keep).meanOver(window));
        }
        updatedNanos = nowNanos;
        double mean = Math.max(ofPdus.watts(), parts.mean().watts());
        int awaited = (int) pdus.stream().filter(pdu -> !pdu.confirmed()).count();
        if (believed != null || awaited > 0) {
            // A PDU's reading includes its nodes, so nothing is assumed for them and none is uncertain.
            var both = new Mean(mean, ofPdus.complete() && parts.mean().complete());
            long unconfirmedWatts = awaited > 0 ? Math.max(0, Pdu.sumOf(pdus) - measured) : 0;
            return new PowerSum(measured, both, 0, 0, List.of(), awaited, unconfirmedWatts, judged, pduWatts);
        }
        // The higher of two lower bounds: what the PDUs that answer show, and the parts with their assumptions.
        long assumed = Math.max(0, parts.watts() - measured);
        return new PowerSum(
                measured,
                new Mean(Math.max(ofPdus.watts(), parts.mean().watts() + parts.assumedWatts()) - assumed, false),
                assumed,
                pduWatts > parts.watts() ? 0 : parts.assumedNodes(),
                parts.uncertain(),
                parts.unconfirmed(),
                parts.unconfirmedWatts(),
                judged,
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

    private List<Pdu> check(List<Pdu> pdus, long sum, PowerSum parts, Supplier<Set<String>> gaps, long nowNanos) {
        long shown = parts.measured() + parts.unconfirmedWatts();
        String since = "";
        Contradiction kept = null;
        // Sources that are lost do not take back what they have shown, unless less is assumed for them.
        if (contradiction != null && shown < contradiction.watts) {
            Set<String> lost = new TreeSet<>(gaps.get());
            lost.removeAll(contradiction.gaps);
            if (!lost.isEmpty() || (parts.assumedWatts() > 0 && disproves(parts.watts(), sum))) {
                kept = contradiction;
                shown = kept.watts;
                since = lost.isEmpty()
                        ? ""
                        : " until %s was lost".formatted(lost.iterator().next());
            }
        }
        if (!disproves(shown, sum)) {
            contradiction = null;
            believed = new Believed(sum, nowNanos + pdus.get(0).lifetime().toNanos());
        }
        if (believed != null && nowNanos - believed.expiresNanos <= 0) {
            return pdus;
        }
        believed = null;
        // A source that is not yet confirmed counts with its last report, so it is no gap.
        Set<String> lacking = new HashSet<>(parts.unconfirmed() > 0 ? Set.of() : gaps.get());
        if (contradiction != null) {
            // A source that was lost meanwhile stays so, also when the others show more.
            lacking.retainAll(contradiction.gaps);
        }
        contradiction = kept != null ? kept : new Contradiction(shown, lacking);
        String why = "the PDUs read %d W where their nodes %s %d W%s; list every feed, and check the scale"
                .formatted(sum, kept == null ? "draw" : "drew", shown, since);
        return pdus.stream().map(pdu -> pdu.disproved(why)).toList();
    }
}
