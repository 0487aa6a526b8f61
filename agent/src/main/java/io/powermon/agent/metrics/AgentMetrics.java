package io.powermon.agent.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.handles.IpmiUsers;
import io.powermon.agent.metrics.http.Response;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One scrape. Readings that overlap are in separate families, and an unknown one is absent. */
public final class AgentMetrics {
    private static final PrometheusTextFormatWriter WRITER = PrometheusTextFormatWriter.create();

    private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
    private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();

    private AgentMetrics() {}

    public static Response scrape(@Nullable AgentState state, String version, long nowNanos, Instant now) {
        var metrics = new AgentMetrics();
        if (state != null) {
            if (nowNanos - state.snapshot().expiresNanos() < 0) {
                metrics.addPower(state.snapshot());
                state.snapshot().sources().forEach(source -> metrics.addSource(source, nowNanos, now));
            }
            if (state.totalsRestored()) {
                metrics.addEnergy(
                        "node", "the whole node", state.snapshot().totals().of(Component.Node));
                metrics.addEnergy(
                        "cpu_memory",
                        "CPU and memory",
                        state.snapshot().totals().of(Component.CpuAndMemory));
            }
            state.snapshot()
                    .zoneJoules()
                    .forEach((zone, joules) -> metrics.counter(
                            "zone_energy_joules",
                            "Energy of each package and memory zone since the agent started. The zones do not overlap.",
                            joules,
                            "zone",
                            zone));
            metrics.addHealth(state);
        }
        return new Response(200, PrometheusTextFormatWriter.CONTENT_TYPE, metrics.text(version));
    }

    private void addPower(Snapshot snapshot) {
        MeasuredPower node = snapshot.power(Component.Node);
        if (node != null) {
            gauge("node_power_watts", "Power of the whole node, calibrated.", node.watts(), "source", node.source());
            gauge(
                    "node_raw_power_watts",
                    "Power of the whole node, before calibration.",
                    node.rawWatts(),
                    "source",
                    node.source());
        }
        MeasuredPower cpu = snapshot.power(Component.CpuAndMemory);
        if (cpu != null) {
            gauge(
                    "cpu_memory_power_watts",
                    "Power of CPU and memory, which is part of the node's.",
                    cpu.watts(),
                    "source",
                    cpu.source());
        }
    }

    private void addEnergy(String prefix, String subject, Total total) {
        if (total.joules() > 0) {
            counter(prefix + "_energy_joules", "Measured energy of " + subject + ".", total.joules());
        }
        counter(prefix + "_gap_seconds", "Time without a trustworthy reading of " + subject + ".", total.gapSeconds());
    }

    private void addSource(SourceReport source, long nowNanos, Instant now) {
        String name = source.name();
        gauge(
                "source_success",
                "1 if the source gave a reading in the last sample.",
                source.watts() == null ? 0 : 1,
                "source",
                name);
        if (source.lastReadingNanos() != null) {
            gauge(
                    "source_last_success_timestamp_seconds",
                    "When the source last gave a reading.",
                    (double)
                            now.minusNanos(nowNanos - source.lastReadingNanos()).getEpochSecond(),
                    "source",
                    name);
        }
        gauge(
                "source_state",
                "1 for the state that each source is in.",
                1,
                "source",
                name,
                "state",
                source.state().name());
        counter(
                "source_rejected_readings",
                "Readings rejected as implausible.",
                (double) source.rejected(),
                "source",
                name);
        source.flags()
                .forEach(flag -> gauge(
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
        gauge("agent_device_handles", "Handles on IPMI and MSR devices held between reads.", handles.device());
        gauge("agent_open_handles", "All open handles: the minimum over the last 15 seconds.", handles.total());
        if (handles.baseline() != null) {
            gauge("agent_baseline_handles", "Open handles after warm-up.", handles.baseline());
        }
        gauge(
                "agent_handle_drift",
                "1 while the agent's handles are past the monitor's limits.",
                state.drifting() ? 1 : 0);
        gauge(
                "agent_checkpoint_success",
                "1 if the last checkpoint was saved.",
                state.checkpointProblem() == null ? 1 : 0);
        IpmiUsers ipmi = state.ipmiUsers();
        if (ipmi != null) {
            gauge("ipmi_open_handles", "Handles on the IPMI interface, of all programs.", ipmi.users());
            gauge("ipmi_max_handles", "Handles that the IPMI driver admits.", ipmi.limit());
        }
    }

    private void gauge(String name, String help, double value, String... labels) {
        gauges.computeIfAbsent(
                        name,
                        key -> GaugeSnapshot.builder().name("powermon_" + name).help(help))
                .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value(value)
                        .build());
    }

    /** The format adds {@code _total}. */
    private void counter(String name, String help, double value, String... labels) {
        counters.computeIfAbsent(
                        name,
                        key -> CounterSnapshot.builder()
                                .name("powermon_" + name)
                                .help(help))
                .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value(value)
                        .build());
    }

    private String text(String version) {
        List<MetricSnapshot> families = new ArrayList<>();
        families.add(InfoSnapshot.builder()
                .name("powermon_agent_build")
                .help("The agent's version.")
                .dataPoint(InfoSnapshot.InfoDataPointSnapshot.builder()
                        .labels(Labels.of("version", version))
                        .build())
                .build());
        gauges.values().forEach(family -> families.add(family.build()));
        counters.values().forEach(family -> families.add(family.build()));
        var out = new ByteArrayOutputStream();
        try {
            WRITER.write(out, new MetricSnapshots(families));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toString(UTF_8);
    }
}
