package io.powermon.agent.metrics;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.handles.IpmiUsers;
import io.powermon.agent.metrics.http.Response;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One scrape. Readings that overlap are in separate families, and an unknown one is absent. */
public final class AgentMetrics {
    private final MetricFamilies families = new MetricFamilies();

    private AgentMetrics() {}

    public static Response scrape(
            @Nullable AgentState state,
            PodSnapshot pods,
            boolean namesGpuHolders,
            String version,
            long nowNanos,
            Instant now) {
        var metrics = new AgentMetrics();
        if (state != null) {
            if (nowNanos - state.snapshot().expiresNanos() < 0) {
                metrics.addPower(state.snapshot());
                GpuMetrics.addReadings(
                        metrics.families,
                        state.snapshot().gpus(),
                        namesGpuHolders ? state.gpuHolders().byGpu() : Map.of());
                state.snapshot().sources().forEach(source -> metrics.addSource(source, nowNanos, now));
            }
            if (state.totalsRestored()) {
                GpuMetrics.addEnergy(metrics.families, state.snapshot());
                metrics.addEnergy(
                        "node", "the whole node", state.snapshot().totals().of(Component.Node));
                metrics.addEnergy(
                        "cpu_memory",
                        "CPU and memory",
                        state.snapshot().totals().of(Component.CpuAndMemory));
            }
            state.snapshot()
                    .zoneJoules()
                    .forEach((zone, joules) -> metrics.families.counter(
                            "zone_energy_joules",
                            "Energy of each package and memory zone since the agent started. The zones do not overlap.",
                            joules,
                            "zone",
                            zone));
            PodMetrics.add(metrics.families, pods, nowNanos);
            metrics.addHealth(state);
        }
        return new Response(200, PrometheusTextFormatWriter.CONTENT_TYPE, metrics.families.text(version));
    }

    private void addPower(Snapshot snapshot) {
        MeasuredPower node = snapshot.power(Component.Node);
        if (node != null) {
            families.gauge(
                    "node_power_watts", "Power of the whole node, calibrated.", node.watts(), "source", node.source());
            families.gauge(
                    "node_raw_power_watts",
                    "Power of the whole node, before calibration.",
                    node.rawWatts(),
                    "source",
                    node.source());
        }
        MeasuredPower cpu = snapshot.power(Component.CpuAndMemory);
        if (cpu != null) {
            families.gauge(
                    "cpu_memory_power_watts",
                    "Power of CPU and memory, which is part of the node's.",
                    cpu.watts(),
                    "source",
                    cpu.source());
        }
    }

    private void addEnergy(String prefix, String subject, Total total) {
        if (total.joules() > 0) {
            families.counter(prefix + "_energy_joules", "Measured energy of " + subject + ".", total.joules());
        }
        families.counter(
                prefix + "_gap_seconds", "Time without a trustworthy reading of " + subject + ".", total.gapSeconds());
    }

    private void addSource(SourceReport source, long nowNanos, Instant now) {
        String name = source.name();
        families.gauge(
                "source_success",
                "1 if the source gave a reading in the last sample.",
                source.watts() == null ? 0 : 1,
                "source",
                name);
        if (source.lastReadingNanos() != null) {
            families.gauge(
                    "source_last_success_timestamp_seconds",
                    "When the source last gave a reading.",
                    (double)
                            now.minusNanos(nowNanos - source.lastReadingNanos()).getEpochSecond(),
                    "source",
                    name);
        }
        families.gauge(
                "source_state",
                "1 for the state that each source is in.",
                1,
                "source",
                name,
                "state",
                source.state().name());
        families.counter(
                "source_rejected_readings",
                "Readings rejected as implausible.",
                (double) source.rejected(),
                "source",
                name);
        source.flags()
                .forEach(flag -> families.gauge(
                        "source_flag",
                        "1 for each doubt about an accepted reading.",
                        1,
                        "source",
                        name,
                        "flag",
                        flag.name()));
    }

    private void addHealth(AgentState state) {
        HandleCounts handles = state.handles();
        families.gauge(
                "agent_device_handles",
                "Handles on IPMI, MSR and NVIDIA devices held between reads.",
                handles.device());
        families.gauge(
                "agent_open_handles", "All open handles: the minimum over the last 15 seconds.", handles.total());
        if (handles.baseline() != null) {
            families.gauge("agent_baseline_handles", "Open handles after warm-up.", handles.baseline());
        }
        families.gauge(
                "agent_handle_drift",
                "1 while the agent's handles are past the monitor's limits.",
                state.drifting() ? 1 : 0);
        families.gauge(
                "agent_checkpoint_success",
                "1 if the last checkpoint was saved.",
                state.checkpointProblem() == null ? 1 : 0);
        IpmiUsers ipmi = state.ipmiUsers();
        if (ipmi != null) {
            families.gauge("ipmi_open_handles", "Handles on the IPMI interface, of all programs.", ipmi.users());
            families.gauge("ipmi_max_handles", "Handles that the IPMI driver admits.", ipmi.limit());
        }
    }
}
