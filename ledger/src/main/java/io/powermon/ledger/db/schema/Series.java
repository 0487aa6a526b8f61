package io.powermon.ledger.db.schema;

import io.powermon.energy.Component;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows of the table {@code energy} that hold one component's energy, grouped by one dimension, at one grain. Each
 * series holds all of that energy once, so a report reads only the one that it needs.
 */
public record Series(Component component, Dimension dimension, Grain grain) {
    /**
     * The components that have series. A component's position is stored, so add new ones at the end.
     *
     * <p>{@link Component#Node} is a node's whole metered energy, even where only CPU and memory are metered. Any other
     * component is a part of that energy.
     */
    public static final List<Component> COMPONENTS = List.of(Component.Node);

    private static final int NUMBERS_PER_COMPONENT = 8;

    public Series {
        if (!COMPONENTS.contains(component)) {
            throw new IllegalArgumentException("the ledger has no series for " + component);
        }
    }

    /** Every stored series, in the order of their numbers. */
    public static List<Series> all() {
        return COMPONENTS.stream()
                .flatMap(component -> Stream.of(Dimension.values())
                        .flatMap(dimension ->
                                Stream.of(Grain.values()).map(grain -> new Series(component, dimension, grain))))
                .toList();
    }

    public static List<Series> all(Grain grain) {
        return all().stream().filter(series -> series.grain == grain).toList();
    }

    /** The same energy at another grain. */
    public Series at(Grain other) {
        return new Series(component, dimension, other);
    }

    /** The value of the column {@code series}. */
    public int number() {
        return COMPONENTS.indexOf(component) * NUMBERS_PER_COMPONENT + dimension.number + grain.number;
    }
}
