package io.powermon.operator.controller.budget.model;

import io.powermon.api.PowerBudgetStatus.Basis;
import io.powermon.api.PowerBudgetStatus.Pdus;
import org.jspecify.annotations.Nullable;

/**
 * One group's power, with its overhead.
 *
 * @param ofNodes what {@code sum} would be without PDUs
 * @param isOneFeed its PDUs measure all of it, so they measure its overhead too
 */
record GroupPower(PowerSum sum, PowerSum ofNodes, int nodes, int overheadWatts, boolean isOneFeed) {
    /** A lower bound unless {@link #isWhole}. */
    long atLeast() {
        if (!isOneFeed) {
            return sum.watts() + overheadWatts;
        }
        return usesNodesForPdus() ? Math.max(sum.watts(), nodeWatts()) : sum.watts();
    }

    /** Null if nothing is known. */
    @Nullable
    Long watts() {
        return atLeast() == 0 && !isWhole() ? null : atLeast();
    }

    long meanAtLeast() {
        double mean = meanOf(sum) + (isOneFeed ? 0 : overheadWatts);
        return Math.round(usesNodesForPdus() ? Math.max(mean, meanOf(ofNodes) + overheadWatts) : mean);
    }

    private static double meanOf(PowerSum part) {
        return part.mean().watts() + part.assumedWatts();
    }

    boolean isWhole() {
        return sum.isWhole();
    }

    boolean hasWholeMean() {
        return isWhole() && sum.mean().complete();
    }

    /** With the last reports of those that the operator has yet to hear from. */
    long lastReported() {
        return atLeast() + sum.unconfirmedWatts();
    }

    private long nodeWatts() {
        return ofNodes.watts() + overheadWatts;
    }

    private boolean usesNodesForPdus() {
        return !sum.hasEveryPdu() && !sum.awaitsAPdu();
    }

    /** Null if no PDU counts in this group. */
    @Nullable
    Pdus pdus() {
        if (sum.pdus().isEmpty()) {
            return null;
        }
        long fresh = sum.pdus().stream().filter(Pdu::hasFreshReading).count();
        long withPdus = isOneFeed ? sum.pduWatts() : atLeast();
        return new Pdus(
                basis(),
                fresh + "/" + sum.pdus().size(),
                fresh == 0 ? null : sum.pduWatts(),
                nodeWatts() == 0 && !ofNodes.isWhole() ? null : nodeWatts(),
                fresh == sum.pdus().size() && ofNodes.isWhole() ? withPdus - nodeWatts() : null);
    }

    private Basis basis() {
        if (sum.hasEveryPdu()) {
            return isOneFeed ? Basis.Pdus : Basis.PdusAndNodes;
        }
        return usesNodesForPdus() && atLeast() == nodeWatts() ? Basis.Nodes : Basis.LowerBound;
    }
}
