package io.powermon.agent.state;

import io.powermon.agent.state.format.StoredCounter;
import io.powermon.energy.integration.EnergyCounter;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Small steps that the mappers between the algorithms' records and the stored ones share. */
public final class Conversions {
    private Conversions() {}

    public static StoredCounter store(EnergyCounter.State state) {
        return new StoredCounter(state.joules(), state.gapSeconds(), state.countedUntilNanos());
    }

    public static EnergyCounter.State restore(StoredCounter stored) {
        return new EnergyCounter.State(stored.joules(), stored.gapSeconds(), stored.untilNanos());
    }

    public static <A, B> @Nullable B unlessNull(@Nullable A value, Function<A, B> convert) {
        return value == null ? null : convert.apply(value);
    }

    public static <K, A, B> Map<K, B> eachValue(Map<K, A> map, Function<A, B> convert) {
        Map<K, B> converted = new HashMap<>();
        map.forEach((key, value) -> converted.put(key, convert.apply(value)));
        return converted;
    }
}
