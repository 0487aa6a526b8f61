package io.powermon.meter.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.powermon.api.MeterReading.State;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.meter.daemon.MeterDaemon;
import io.powermon.meter.daemon.MeterLoop;
import io.powermon.meter.daemon.MeterSummary;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Serves {@code /metrics}, {@code /livez} and {@code /readyz}. A meter that stands by is ready too. */
public final class MetricsServer {
    private MetricsServer() {}

    public static void start(InetSocketAddress address, MeterDaemon daemon) throws IOException {
        // Otherwise a client that never ends its request would hold a thread for ever.
        System.setProperty("sun.net.httpserver.maxReqTime", "3");
        HttpServer server = HttpServer.create(address, 0);
        server.setExecutor(Executors.newFixedThreadPool(4));
        for (String probe : List.of("/livez", "/readyz")) {
            server.createContext(probe, exchange -> {
                boolean alive = daemon.isAlive();
                reply(
                        exchange,
                        alive ? 200 : 503,
                        "text/plain",
                        (alive ? "ok\n" : "the meter's loop is stuck\n").getBytes(UTF_8));
            });
        }
        server.createContext("/metrics", exchange -> {
            var text = new ByteArrayOutputStream();
            PrometheusTextFormatWriter.create().write(text, metrics(daemon.overview()));
            reply(exchange, 200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
        });
        server.start();
    }

    private static void reply(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static MetricSnapshots metrics(Optional<MeterLoop.Overview> overview) {
        var leader = gauge("leader", "1 on the meter that polls.");
        var waiting = gauge("waiting_writes", "Statuses that wait for the write budget.");
        var devices = gauge("devices", "A PowerMeter's BMCs or PDUs, by state.");
        var pdus = gauge("pdu_power_watts", "Power of each PDU that answers.");
        add(leader, overview.isPresent() ? 1 : 0);
        overview.ifPresent(pass -> add(waiting, pass.waitingWrites()));
        for (MeterSummary meter : overview.map(MeterLoop.Overview::meters).orElse(List.of())) {
            add(devices, meter.unpolled(), "meter", meter.meter(), "state", "pending");
            for (State state : List.of(State.Working, State.Off, State.Standby, State.Disputed, State.Failing)) {
                add(
                        devices,
                        meter.count(state),
                        "meter",
                        meter.meter(),
                        "state",
                        state.name().toLowerCase(Locale.ROOT));
            }
            for (PduReading pdu : meter.pdus()) {
                if (pdu.watts() != null) {
                    add(pdus, pdu.watts(), "meter", meter.meter(), "pdu", pdu.name());
                }
            }
        }
        return MetricSnapshots.of(leader.build(), waiting.build(), devices.build(), pdus.build());
    }

    private static GaugeSnapshot.Builder gauge(String name, String help) {
        return GaugeSnapshot.builder().name("powermon_meter_" + name).help(help);
    }

    private static void add(GaugeSnapshot.Builder gauge, long value, String... labels) {
        gauge.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(Labels.of(labels))
                .value((double) value)
                .build());
    }
}
