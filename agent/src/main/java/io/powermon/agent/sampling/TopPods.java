package io.powermon.agent.sampling;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The node's largest pods, largest first.
 *
 * @param problem why some pod, or some of a pod's watts, may be missing
 */
public record TopPods(List<PodWatts> pods, @Nullable String problem) {

    public record PodWatts(String namespace, String name, int watts) {}
}
