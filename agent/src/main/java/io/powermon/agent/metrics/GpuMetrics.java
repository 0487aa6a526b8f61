package io.powermon.agent.metrics;

import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.integration.Total;
import java.util.Map;

/** Each GPU's power, limit, energy, state and holders. The label {@code gpu} is its id. */
final class GpuMetrics {
    private GpuMetrics() {}

    static void addReadings(MetricFamilies families, GpuSnapshot gpus, Map<String, GpuHolding> holdings) {
        for (GpuReport gpu : gpus.gpus()) {
            families.gauge(
                    "gpu_state",
                    "1 for the state that each GPU is in.",
                    1,
                    "gpu",
                    gpu.id(),
                    "state",
                    gpu.state().name());
            if (gpu.watts() != null) {
                families.gauge(
                        "gpu_power_watts",
                        "Power of each GPU, which is part of the node's.",
                        gpu.watts(),
                        "gpu",
                        gpu.id());
            }
            if (gpu.limitWatts() != null) {
                families.gauge(
                        "gpu_power_limit_watts",
                        "The power limit that each GPU enforces.",
                        gpu.limitWatts(),
                        "gpu",
                        gpu.id());
            }
            if (gpu.throttledSeconds() != null) {
                families.counter(
                        "gpu_power_throttled_seconds",
                        "Time for which its power limit held each GPU's clocks down. It restarts with the driver.",
                        gpu.throttledSeconds(),
                        "gpu",
                        gpu.id());
            }
            if (gpu.utilization() != null) {
                families.gauge(
                        "gpu_utilization_ratio",
                        "Share of the last second or less in which the GPU was working.",
                        gpu.utilization(),
                        "gpu",
                        gpu.id());
            }
            GpuHolding holding = holdings.get(gpu.id());
            if (holding != null) {
                addHolders(families, gpu, holding);
            }
        }
    }

    /** Prometheus gives {@code namespace} and {@code pod} the agent's own values, so the holder's have other names. */
    private static void addHolders(MetricFamilies families, GpuReport gpu, GpuHolding holding) {
        for (GpuHolding.Holder holder : holding.holders()) {
            String[] labels = {
                "gpu",
                gpu.id(),
                "holder_namespace",
                holder.name().namespace(),
                "holder_pod",
                holder.name().name()
            };
            families.gauge(
                    "gpu_held_ratio",
                    "The part of a GPU's energy that goes to a pod that holds it.",
                    holder.fraction(),
                    labels);
            if (gpu.watts() != null && gpu.utilization() != null) {
                families.gauge(
                        "gpu_held_idle_power_watts",
                        "A pod's part of the power of a GPU that it holds, while the GPU does nothing. Otherwise 0.",
                        gpu.utilization() == 0 ? holder.fraction() * gpu.watts() : 0,
                        labels);
            }
        }
    }

    static void addEnergy(MetricFamilies families, Snapshot snapshot) {
        for (GpuReport gpu : snapshot.gpus().gpus()) {
            Total total = snapshot.totals().gpus().getOrDefault(gpu.id(), Total.ZERO);
            if (total.joules() > 0) {
                families.counter("gpu_energy_joules", "Measured energy of each GPU.", total.joules(), "gpu", gpu.id());
            }
            if (gpu.countsApart()) {
                families.counter(
                        "gpu_gap_seconds",
                        "Time without a trustworthy reading of each GPU.",
                        total.gapSeconds(),
                        "gpu",
                        gpu.id());
            }
        }
    }
}
