package io.powermon.ledger.ingest;

import io.powermon.energy.Apportionment;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Works out which part of a node's idle energy in a period each pod reserved. */
final class Reservations {
    private Reservations() {}

    /**
     * At each moment a pod holds the largest of its shares of the node's CPU, memory and GPUs. Those can add up to more than
     * the node, and are then scaled down together.
     *
     * @return whole joules for each span, which add up to at most {@code idleJoules}
     */
    static Map<Span, Long> divide(long idleJoules, Interval period, List<Span> pods, Span.State node) {
        List<Span> holders =
                pods.stream().filter(pod -> pod.time().overlaps(period)).toList();
        double[] shares =
                holders.stream().mapToDouble(pod -> shareOf(pod.state(), node)).toArray();
        long[] changes = holders.stream()
                .map(pod -> pod.time().within(period))
                .flatMapToLong(time -> LongStream.of(time.starts(), time.ends()))
                .distinct()
                .sorted()
                .toArray();
        double[] heldSeconds = new double[shares.length];
        for (int change = 1; change < changes.length; change++) {
            long since = changes[change - 1];
            int[] present = IntStream.range(0, shares.length)
                    .filter(pod -> holders.get(pod).time().contains(since))
                    .toArray();
            double whole = Math.max(
                    1, IntStream.of(present).mapToDouble(pod -> shares[pod]).sum());
            for (int pod : present) {
                heldSeconds[pod] += (changes[change] - since) * shares[pod] / whole;
            }
        }
        long[] joules = Apportionment.outOf(idleJoules, heldSeconds, (double) period.seconds());
        Map<Span, Long> bySpan = new LinkedHashMap<>();
        for (int pod = 0; pod < joules.length; pod++) {
            if (joules[pod] > 0) {
                bySpan.put(holders.get(pod), joules[pod]);
            }
        }
        return bySpan;
    }

    private static double shareOf(Span.State pod, Span.State node) {
        return Math.max(
                Math.max(share(pod.millicores(), node.millicores()), share(pod.bytes(), node.bytes())),
                share(pod.gpus(), node.gpus()));
    }

    private static double share(long requested, long allocatable) {
        return allocatable <= 0 ? 0 : Math.min(1, (double) requested / allocatable);
    }
}
