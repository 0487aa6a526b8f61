package io.powermon.operator.kube;

import io.powermon.api.NodePower;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The NodePowers that the operator has written, until the watch delivers them. */
final class OwnWrites {
    private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(30).toNanos();

    private final OperatorClock clock;
    private final Map<String, Written> byNode = new ConcurrentHashMap<>();

    private record Written(NodePower object, long atNanos) {}

    OwnWrites(OperatorClock clock) {
        this.clock = clock;
    }

    void add(NodePower object) {
        object.getMetadata().setManagedFields(null);
        byNode.put(object.getMetadata().getName(), new Written(object, clock.nanoTime()));
    }

    /** The written object while {@code cached} is older, and otherwise {@code cached}. */
    @Nullable
    NodePower newest(String node, @Nullable NodePower cached) {
        Written own = byNode.get(node);
        if (own == null) {
            return cached;
        }
        boolean delivered = cached != null
                && cached.getMetadata().getGeneration()
                        >= own.object.getMetadata().getGeneration();
        if (delivered || clock.nanoTime() - own.atNanos > LONGEST_WAIT_NANOS) {
            byNode.remove(node);
            return cached;
        }
        return own.object;
    }
}
