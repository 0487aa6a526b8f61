package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Attribute;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a report's rows are told apart by. A row has a name for each of {@link #columns}. */
public record Grouping(List<Attribute> keys) {
    private static final int MOST_KEYS = 4;
    private static final Pattern KEY = Pattern.compile("namespace|workload|node|monitor|(node-)?label:[\\w./-]{1,317}");

    public static Grouping of(Attribute key) {
        return new Grouping(List.of(key));
    }

    static Grouping parse(String text) throws BadRequest {
        Set<Attribute> keys = new LinkedHashSet<>();
        for (String key : text.split(" *, *", -1)) {
            if (!KEY.matcher(key).matches()) {
                throw BadRequest.of("by", key, "one of namespace, workload, node, monitor, label:KEY, node-label:KEY");
            }
            keys.add(new Attribute(key));
        }
        if (keys.size() > MOST_KEYS) {
            throw new BadRequest("by", "a report can have at most " + MOST_KEYS + " keys");
        }
        if (keys.contains(Attribute.WORKLOAD)) {
            keys.remove(Attribute.NAMESPACE); // a workload's names include it
        }
        return new Grouping(List.copyOf(keys));
    }

    public List<Attribute> columns() {
        return keys.stream()
                .flatMap(key -> key.equals(Attribute.WORKLOAD)
                        ? Stream.of(Attribute.NAMESPACE, Attribute.KIND, key)
                        : Stream.of(key))
                .toList();
    }

    public boolean has(Attribute column) {
        return columns().contains(column);
    }

    public boolean isOfNodes() {
        return keys.stream().allMatch(Attribute::isOfNodes);
    }

    /** With one more key at the end, unless it has that column. */
    Grouping and(Attribute key) {
        return has(key)
                ? this
                : new Grouping(Stream.concat(keys.stream(), Stream.of(key)).toList());
    }

    Grouping ofNodes() {
        return new Grouping(keys.stream().filter(Attribute::isOfNodes).toList());
    }

    /** The names of a row that is nobody's, such as the idle row. It has {@code ofNodes} for the keys of nodes, if there are any. */
    List<String> namesOf(String row, List<String> ofNodes) {
        Iterator<String> given = ofNodes.iterator();
        return columns().stream()
                .map(column ->
                        column.isOfNodes() && given.hasNext() ? given.next() : column.equals(Attribute.KIND) ? "" : row)
                .toList();
    }

    @Override
    public String toString() {
        return keys.stream().map(Attribute::name).collect(joining(","));
    }
}
