package io.powermon.agent.host.handles;

import org.jspecify.annotations.Nullable;

/**
 * The agent's handles, each the minimum over a window.
 *
 * @param baseline {@code total} after warm-up
 */
public record HandleCounts(int device, int total, @Nullable Integer baseline) {
    public HandleCounts withAtLeast(int deviceHandles) {
        return new HandleCounts(Math.max(device, deviceHandles), total, baseline);
    }

    public int growth() {
        return baseline == null ? 0 : total - baseline;
    }
}
