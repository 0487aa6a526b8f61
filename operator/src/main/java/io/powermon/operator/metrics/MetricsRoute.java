package io.powermon.operator.metrics;

import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.prometheus.client.exporter.common.TextFormat;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/**
 * Serves {@code /metrics} in Prometheus's text format. The framework's route prefers OpenMetrics, and promtool rejects
 * its names.
 */
@Singleton
class MetricsRoute {
    @Produces
    @Singleton
    static MeterFilter ownMetricsAndMemory() {
        return MeterFilter.denyUnless(meter ->
                meter.getName().startsWith("powermon_") || meter.getName().equals("jvm.memory.used"));
    }

    void register(
            @Observes Router router, PrometheusMeterRegistry registry, FleetMetrics fleet, NodeSyncLoop syncLoop) {
        new NodeGroupMetric(syncLoop).register(registry.getPrometheusRegistry());
        router.get("/metrics")
                .blockingHandler(request -> request.response()
                        .putHeader("Content-Type", TextFormat.CONTENT_TYPE_004)
                        .end(scrape(registry, fleet)));
    }

    private synchronized String scrape(PrometheusMeterRegistry registry, FleetMetrics fleet) {
        fleet.refresh();
        return registry.scrape();
    }
}
