package io.powermon.agent.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the samples of one scrape by family, and writes them in Prometheus's text format. */
final class MetricFamilies {
    private static final PrometheusTextFormatWriter WRITER = PrometheusTextFormatWriter.create();

    private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
    private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();

    void gauge(String name, String help, double value, String... labels) {
        gauges.computeIfAbsent(
                        name,
                        key -> GaugeSnapshot.builder().name("powermon_" + name).help(help))
                .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value(value)
                        .build());
    }

    /** The format adds {@code _total}. */
    void counter(String name, String help, double value, String... labels) {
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

    String text(String version) {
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
