package io.powermon.ledger.ingest;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.Span;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Gives a pod's labels through some time: for each stored key its namespace's value, or else its own. */
final class PodLabels {
    private final List<String> keys;
    private final SpanHistory namespaces;

    /** A time in which the labels did not change. */
    record Piece(long seconds, Map<Attribute, Value> labels) {}

    record Value(String text, LabelQuota.Source source) {}

    PodLabels(List<String> keys, SpanHistory namespaces) {
        this.keys = keys;
        this.namespaces = namespaces;
    }

    /** At least one piece. {@code pod} is the object in the history, and empty for energy that is no pod's. */
    List<Piece> through(Interval period, String namespace, String pod, SpanHistory pods) {
        if (keys.isEmpty()) {
            return List.of(new Piece(period.seconds(), Map.of()));
        }
        Interval time = lifeWithin(period, pods.of(pod));
        long[] cuts = LongStream.concat(
                        LongStream.of(time.starts(), time.ends()),
                        Stream.concat(pods.of(pod).stream(), namespaces.of(Span.NAMESPACE + namespace).stream())
                                .mapToLong(span -> span.time().starts())
                                .filter(time::contains))
                .distinct()
                .sorted()
                .toArray();
        return IntStream.range(1, cuts.length)
                .mapToObj(i -> new Piece(
                        cuts[i] - cuts[i - 1],
                        labels(
                                pods.stateAt(pod, cuts[i - 1]),
                                namespaces.stateAt(Span.NAMESPACE + namespace, cuts[i - 1]))))
                .toList();
    }

    /** The whole period, if the pod is not known to have lived in it. */
    private static Interval lifeWithin(Interval period, List<Span> spans) {
        if (spans.isEmpty()) {
            return period;
        }
        Interval life = new Interval(
                spans.get(0).time().starts(), spans.get(spans.size() - 1).time().ends());
        // Times are whole seconds, so a short life can seem to have had none.
        Interval inPeriod = new Interval(life.starts(), Math.max(life.ends(), life.starts() + 1)).within(period);
        return inPeriod.seconds() > 0 ? inPeriod : period;
    }

    private Map<Attribute, Value> labels(Optional<Span.State> pod, Optional<Span.State> namespace) {
        return keys.stream().collect(toMap(Attribute::label, key -> valueOf(key, pod, namespace)));
    }

    /** The namespace's wins, since whoever creates a pod can give it another team's label. */
    private static Value valueOf(String key, Optional<Span.State> pod, Optional<Span.State> namespace) {
        return valueIn(namespace, key)
                .map(text -> new Value(text, LabelQuota.Source.NAMESPACE))
                .orElseGet(() -> new Value(valueIn(pod, key).orElse(Attribute.UNLABELLED), LabelQuota.Source.PODS));
    }

    static Optional<String> valueIn(Optional<Span.State> object, String key) {
        return object.map(state -> state.labels().get(key)).filter(value -> !value.equals(Attribute.UNLABELLED));
    }
}
