package io.powermon.ledger.ingest;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** The spans of some objects, to look up what each was like at a time. */
final class SpanHistory {
    private final Map<String, List<Span>> byObject;

    private SpanHistory(List<Span> spans) {
        byObject = spans.stream().collect(groupingBy(Span::object, LinkedHashMap::new, toList()));
    }

    /** The node's own spans and its pods', around a time. The margin allows for a node's clock. */
    static SpanHistory ofNode(Handle sql, String node, Interval time) {
        return new SpanHistory(sql.select(
                        "SELECT * FROM spans WHERE node = ? AND ends > ? AND starts < ? ORDER BY object, starts",
                        node,
                        time.starts() - RetentionBounds.QUARTER_SECONDS,
                        time.ends() + RetentionBounds.QUARTER_SECONDS)
                .map(Span::in)
                .list());
    }

    static SpanHistory ofNamespaces(Handle sql, Set<String> names) {
        return new SpanHistory(
                Span.of(sql, names.stream().map(Span.NAMESPACE::concat).toList()));
    }

    List<Span> of(String object) {
        return byObject.getOrDefault(object, List.of());
    }

    List<Span> ofPods() {
        return byObject.values().stream()
                .flatMap(List::stream)
                .filter(span -> span.object().startsWith(Span.POD))
                .toList();
    }

    /** From the span that holds that moment, or else from the nearest. */
    Optional<Span.State> stateAt(String object, long second) {
        return of(object).stream()
                .min(comparingLong(span -> Math.max(
                        span.time().starts() - second, second - (span.time().ends() - 1))))
                .map(Span::state);
    }

    /**
     * Takes the node's word that a pod had ended by then, and returns the spans that this shortens. A watch misses a
     * deletion while the operator is away. A pod that has been seen since then has come back, as after a reboot.
     */
    List<Span> endPod(String uid, long second) {
        List<Span> shortened = new ArrayList<>();
        byObject.computeIfPresent(
                Span.POD + uid,
                (object, spans) -> spans.stream()
                        .map(span -> {
                            if (span.seen() > second || span.time().ends() <= second) {
                                return span;
                            }
                            shortened.add(span.endedAt(second));
                            return span.endedAt(second);
                        })
                        .toList());
        return shortened;
    }
}
