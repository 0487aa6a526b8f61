package io.powermon.ledger.ingest;

import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelsJson;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Turns observations into spans, so that energy which arrives later finds the labels and requests of its own time. */
public final class Spans {
    private final Map<String, Span> latest = new HashMap<>();
    private final Map<Key, Span> changed = new LinkedHashMap<>();

    private record Key(String object, long starts) {}

    private Spans() {}

    /** Takes them in the order in which they were made. */
    public static void note(Handle sql, Collection<Observation> observations) {
        var spans = new Spans();
        Span.of(sql, observations.stream().map(Observation::object).collect(toSet()))
                .forEach(span -> spans.latest.put(span.object(), span));
        long closedUntil = RetentionBounds.read(sql).closedUntil();
        // A closed month's coverage rests on its nodes' labels.
        observations.forEach(
                seen -> spans.apply(seen.object().startsWith(Span.NODE) ? seen.notBefore(closedUntil) : seen));
        write(sql, spans.changed.values());
    }

    /**
     * Ends the spans of objects that a list which began at {@code listed} did not show.
     *
     * @param prefix of the listed objects' names, such as {@link Span#POD}
     */
    public static void endUnseen(Handle sql, String prefix, Instant listed) {
        sql.execute(
                "UPDATE spans SET ends = ? WHERE ends = ? AND seen < ? AND object LIKE ?",
                Math.max(listed.getEpochSecond(), RetentionBounds.read(sql).closedUntil()),
                Span.OPEN,
                listed.getEpochSecond(),
                prefix + "%");
    }

    static void write(Handle sql, Collection<Span> spans) {
        Sql.updateEach(
                sql,
                """
                INSERT INTO spans
                VALUES (:object, :time.starts, :time.ends, :seen, :state.node, :labels, :state.millicores, :state.bytes, :state.gpus)
                ON CONFLICT (object, starts) DO UPDATE SET ends = excluded.ends, seen = excluded.seen, node = excluded.node,
                  labels = excluded.labels, millicores = excluded.millicores, bytes = excluded.bytes, gpus = excluded.gpus""",
                spans,
                (batch, span) -> batch.bindMethods(span)
                        .bind("labels", LabelsJson.of(span.state().labels())));
    }

    private void apply(Observation seen) {
        Span last = latest.get(seen.object());
        Span.State state = seen.state();
        if (last != null && seen.ended() != Span.OPEN) {
            if (seen.ended() < last.time().ends()) {
                put(last.endedAt(seen.ended()));
            }
        } else if (state != null) {
            long starts = startOf(seen, state, last);
            if (last != null && last.isOpen()) {
                put(last.endedAt(starts));
            }
            put(new Span(seen.object(), new Interval(starts, Math.max(starts, seen.ended())), seen.seen(), state));
        }
    }

    /** Of the span that an observation belongs to. */
    private static long startOf(Observation seen, Span.State state, @Nullable Span last) {
        long began = Math.min(seen.began(), seen.seen());
        if (last == null) {
            return began;
        }
        if (!last.isOpen()) {
            return Math.max(last.time().ends(), began);
        }
        if (continues(last.state(), state)) {
            return last.time().starts();
        }
        boolean recreated = began > last.seen();
        return Math.max(last.time().starts(), recreated ? began : seen.seen());
    }

    /** A key that was not stored before is no change: its present value is the best that is known of the past. */
    private static boolean continues(Span.State before, Span.State after) {
        return before.node().equals(after.node())
                && before.millicores() == after.millicores()
                && before.bytes() == after.bytes()
                && before.gpus() == after.gpus()
                && after.labels().entrySet().stream()
                        .allMatch(label -> before.labels()
                                .getOrDefault(label.getKey(), label.getValue())
                                .equals(label.getValue()));
    }

    private void put(Span span) {
        latest.put(span.object(), span);
        changed.put(new Key(span.object(), span.time().starts()), span);
    }
}
