package io.powermon.operator.accounting.model;

import static java.util.Comparator.comparing;

import io.powermon.ledger.ingest.ClockOffset;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the ledger's time from the clocks of the operator, the API server and the nodes. If the first two disagree it
 * takes the API server's, unless most nodes agree with the operator. Between two checks it runs on the monotonic clock,
 * so setting a clock does not move it.
 */
public final class LedgerClock {
    /** An HTTP date has whole seconds, and may have been some time on its way. */
    private static final Duration TOLERANCE = Duration.ofMinutes(1);

    /** A node counts as reporting for three of the longest report intervals. */
    private static final Duration OLDEST_REPORT = Duration.ofHours(4);

    private final InstantSource own;
    private final LongSupplier nanos;
    private volatile @Nullable ClockComparison last;

    private record ClockComparison(
            long nanos, Instant chosen, Instant operator, Instant apiServer, List<Instant> middleNodes) {}

    public LedgerClock(InstantSource own, LongSupplier nanos) {
        this.own = own;
        this.nanos = nanos;
    }

    /** {@code nodes} has the time in each reporting node's last report. */
    public void check(Instant apiServer, List<Instant> nodes) {
        Instant operator = own.instant();
        long withOperator = nodes.stream()
                .filter(node -> distance(node, operator).compareTo(distance(node, apiServer)) < 0)
                .count();
        // One node alone does not count, since the operator may run on it.
        boolean ownIsRight = agree(operator, apiServer) || withOperator > Math.max(1, nodes.size() / 2);
        List<Instant> sorted = nodes.stream().sorted().toList();
        List<Instant> middle =
                sorted.subList(Math.max(0, sorted.size() - 1) / 2, Math.min(sorted.size(), sorted.size() / 2 + 1));
        last = new ClockComparison(
                nanos.getAsLong(), ownIsRight ? operator : apiServer, operator, apiServer, List.copyOf(middle));
    }

    public Instant now() {
        ClockComparison check = last;
        return check == null ? own.instant() : advanced(check, check.chosen);
    }

    /** For deleting what is old. */
    public Instant earliest() {
        return Collections.min(allClocks());
    }

    /** For correcting what lies in the future. */
    public Instant latest() {
        return Collections.max(allClocks());
    }

    /** The nodes count through their median, since the operator and the API server may share one host. */
    private List<Instant> allClocks() {
        ClockComparison check = last;
        if (check == null) {
            throw new IllegalStateException("the clock has not been checked");
        }
        return Stream.concat(
                        Stream.of(advanced(check, check.operator), advanced(check, check.apiServer)),
                        check.middleNodes.stream())
                .toList();
    }

    /** Takes one moment on a node's clock and on the API server's. */
    public ClockOffset offsetOf(Instant node, Instant apiServer) {
        ClockComparison check = last;
        return ClockOffset.of(
                node, check == null ? apiServer : apiServer.plus(Duration.between(check.apiServer, check.chosen)));
    }

    /** Empty while the clocks agree. */
    public Optional<String> problem() {
        ClockComparison check = last;
        if (check == null) {
            return Optional.empty();
        }
        if (agree(check.operator, check.apiServer)) {
            return check.middleNodes.stream()
                    .min(comparing(node -> distance(node, check.chosen)))
                    .filter(node -> distance(node, check.chosen).compareTo(OLDEST_REPORT) > 0)
                    .map(node -> "most nodes' clocks are %s, or else the operator's and the API server's are both wrong"
                            .formatted(ClockOffset.of(node, check.chosen).describe()));
        }
        return Optional.of(
                check.chosen.equals(check.apiServer)
                        ? "the operator's clock is %s, so the ledger goes by the API server's"
                                .formatted(ClockOffset.of(check.operator, check.apiServer)
                                        .describe())
                        : "the API server's clock is %s, so the ledger goes by the operator's"
                                .formatted(ClockOffset.of(check.apiServer, check.operator)
                                        .describe()));
    }

    private Instant advanced(ClockComparison check, Instant then) {
        return then.plusNanos(nanos.getAsLong() - check.nanos);
    }

    private static boolean agree(Instant one, Instant other) {
        return distance(one, other).compareTo(TOLERANCE) <= 0;
    }

    /** In seconds, since a node's time can be too far off for nanoseconds. */
    private static Duration distance(Instant one, Instant other) {
        return Duration.ofSeconds(Math.abs(one.getEpochSecond() - other.getEpochSecond()));
    }
}
