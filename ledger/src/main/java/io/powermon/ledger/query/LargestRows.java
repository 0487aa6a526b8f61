package io.powermon.ledger.query;

import static java.util.Comparator.comparingLong;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps the rows with the most energy out of any number, and counts them all. */
public final class LargestRows {
    private static final Comparator<ReportRow> LARGEST_FIRST =
            comparingLong((ReportRow row) -> -row.joules()).thenComparing(row -> String.join("\t", row.names()));

    private final int limit;
    private final PriorityQueue<ReportRow> kept = new PriorityQueue<>(LARGEST_FIRST.reversed());
    private int count;
    private long joules;

    public LargestRows(int limit) {
        this.limit = limit;
    }

    public void add(ReportRow row) {
        count++;
        joules += row.joules();
        if (kept.size() < limit) {
            kept.add(row);
        } else if (LARGEST_FIRST.compare(row, kept.element()) < 0) {
            kept.remove();
            kept.add(row);
        }
    }

    /** Largest first. */
    public List<ReportRow> rows() {
        return kept.stream().sorted(LARGEST_FIRST).toList();
    }

    public int count() {
        return count;
    }

    /** Of all rows, kept or not. */
    public long joules() {
        return joules;
    }
}
