package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.api.Api;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.e2e.hardware.GpuNode;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Samples;
import java.time.Instant;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The steps of {@link EnergyIT} in which GPU Jobs take node2's rack over its limit. */
final class ClusterOverload {
    private static final int OVERHEAD_WATTS = 200;

    private final Cluster cluster;
    private final Page page;

    /** What the simulated BMC has answered, plus the overhead, by the wall clock. */
    private final NavigableMap<Long, Integer> wattsByMillis = new ConcurrentSkipListMap<>();

    private Incident incident;

    ClusterOverload(Cluster cluster, Page page) {
        this.cluster = cluster;
        this.page = page;
    }

    int noteAnswer(int watts) {
        wattsByMillis.put(System.currentTimeMillis(), watts + OVERHEAD_WATTS);
        return watts;
    }

    void addBudget() {
        cluster.kubectl("label node node2 rack=a");
        cluster.applyBudget(
                "racks",
                "{perLabel: rack, limitWatts: %d, overheadWatts: %d, taint: {effect: NoSchedule}}"
                        .formatted(400 + OVERHEAD_WATTS, OVERHEAD_WATTS));
        eventually(() -> assertThat(cluster.budget("racks").state()).isEqualTo(State.Within));
    }

    void thePodIsNamedAndNewWorkWaitsUntilTheJobHasEnded() {
        eventually(() -> assertThat(cluster.budget("racks").state()).isEqualTo(State.Over));
        long alerted = System.nanoTime();
        eventually(() -> assertThat(cluster.kubectl("get pbud -o wide"))
                .containsPattern("default/train-\\w+ \\(Job/train\\) with (at least )?4\\d\\d W on node2"));
        System.out.printf(
                "the pod and its Job were named %.1f s after the alert%n", (System.nanoTime() - alerted) / 1e9);
        assertThat(cluster.report("node2").gpus().get(0).holder()).startsWith("default/train-");

        eventually(() -> assertThat(cluster.kubectl("get node node2 -o yaml")).contains(Api.BUDGET_TAINT));
        cluster.apply("""
                {apiVersion: v1, kind: Pod, metadata: {name: waiting}, spec: {nodeSelector: {rack: a}, restartPolicy: Never,
                  containers: [{name: main, image: '%s', command: ['true']}]}}""".formatted(Build.CURRENT.image("agent")));
        eventually(() -> assertThat(cluster.kubectl("events --for pod/waiting")).contains("untolerated taint"));
        assertThat(cluster.events("BudgetOver"))
                .singleElement()
                .asString()
                .contains(" W of 600 W", "kubectl get pbud racks", "docs/overload.md")
                .doesNotContain("train", "default");

        eventually(() ->
                assertThat(cluster.kubectl("events --for pod/waiting")).contains("assigned default/waiting to node2"));
        assertThat(cluster.kubectl("get job train -o jsonpath={.status.succeeded}"))
                .isEqualTo("1");
        eventually(() -> {
            incident = cluster.budget("racks").incidents().get(0);
            assertThat(incident.endTime()).isNotNull();
        });
        assertThat(incident.peakWatts()).isGreaterThan(2 * GpuNode.BUSY_WATTS);
        assertThat(incident.topPods().get(0).workload()).isEqualTo("Job/train");
    }

    /** Call it with another operator than the one that saw the overload. */
    void theIncidentAndItsHistoryHaveSurvived() {
        assertThat(cluster.budget("racks").incidents()).contains(incident);
        assertThat(history().get("incidents").findValuesAsText("peak_watts")).contains("" + incident.peakWatts());
    }

    private JsonNode history() {
        return Samples.parse(page.get("/api/v1/history?budget=racks&group=a").body());
    }

    void theHistoryIsTheSimulators() {
        eventually(() -> assertThat(Instant.parse(history().get("rows").findValuesAsText("to").stream()
                        .max(naturalOrder())
                        .orElseThrow()))
                .isAfter(incident.endTime()));
        double stored = 0;
        double known = 0;
        for (JsonNode minute : history().get("rows")) {
            // Only the first is cut short, by the budget's creation.
            long millis = 1000 * minute.get("measured_seconds").asLong();
            long end = Instant.parse(minute.get("to").asText()).toEpochMilli();
            stored += minute.get("mean_watts").asDouble() * millis / 1000;
            for (long time = end - millis; time < end; time += 100) {
                known += wattsByMillis.floorEntry(time).getValue() / 10.0;
            }
        }
        System.out.printf("a rack's history has %.0f J of the simulator's %.0f J%n", stored, known);
        assertThat(stored).isCloseTo(known, withinPercentage(2));
        assertThat(history().at("/summary/highest_watts").asLong())
                .isGreaterThanOrEqualTo(incident.peakWatts())
                .isLessThanOrEqualTo(Collections.max(wattsByMillis.values()));
    }
}
