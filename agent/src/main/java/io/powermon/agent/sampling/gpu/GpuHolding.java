package io.powermon.agent.sampling.gpu;

import io.powermon.agent.host.cgroups.PodName;
import java.util.List;

/**
 * Who holds one GPU. What the holders' fractions leave of 1 is held by nobody.
 *
 * @param shared it is cut into partitions or time slices, so the fractions are estimates of use
 */
public record GpuHolding(List<Holder> holders, boolean shared) {
    /** {@code fraction} is of the GPU's energy. */
    public record Holder(String uid, PodName name, double fraction) {}
}
