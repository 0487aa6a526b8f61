package io.powermon.operator.accounting;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.URLUtils;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.operator.accounting.model.LedgerClock;
import io.powermon.operator.accounting.model.ManagedFields;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Reads the API server's clock and the nodes', for the {@link LedgerClock}. */
final class ClusterClocks {
    private static final int TIMEOUT_SECONDS = 10;

    private final KubernetesClient client;
    private final LedgerClock clock;

    ClusterClocks(KubernetesClient client, LedgerClock clock) {
        this.client = client;
        this.clock = clock;
    }

    static boolean areMostlyHeardFrom(List<NodeState> nodes) {
        PowerTotals totals = PowerTotals.of(nodes);
        return totals.count(ReadingState.UNCONFIRMED) <= totals.measured() + totals.count(ReadingState.UNMEASURED);
    }

    void check(List<NodeState> nodes) {
        clock.check(
                apiServerTime(),
                nodes.stream()
                        .filter(node -> node.standing().isReporting())
                        .flatMap(
                                node -> Optional.ofNullable(node.report())
                                        .map(NodePowerStatus::reportTime)
                                        .flatMap(Api::instant)
                                        .stream())
                        .toList());
    }

    private Instant apiServerTime() {
        HttpClient http = client.getHttpClient();
        var request = http.newHttpRequestBuilder()
                .uri(URLUtils.join(client.getMasterUrl().toString(), "version"))
                .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .build();
        try {
            return Optional.ofNullable(
                            http.sendAsync(request, String.class).join().header("Date"))
                    .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                    .orElseThrow(() -> new KubernetesClientException("its reply has no Date header"));
        } catch (CompletionException e) {
            throw new KubernetesClientException("cannot read its clock", e.getCause());
        }
    }

    /**
     * The node and the API server each put their time on its last report, so the report's age does not matter. The
     * cache keeps no managedFields, and the operator may list NodePowers but not get them.
     */
    ClockOffset offsetOf(String node) {
        return client.resources(NodePower.class).withField("metadata.name", node).list().getItems().stream()
                .findFirst()
                .flatMap(this::offsetIn)
                .orElse(ClockOffset.NONE);
    }

    private Optional<ClockOffset> offsetIn(NodePower power) {
        return Optional.ofNullable(power.getStatus())
                .map(NodePowerStatus::reportTime)
                .flatMap(Api::instant)
                .flatMap(onNode -> power.getMetadata().getManagedFields().stream()
                        .filter(entry -> ManagedFields.owns(entry, "status", "reportTime"))
                        .flatMap(entry -> Api.instant(entry.getTime()).stream())
                        .max(Instant::compareTo)
                        .map(onApiServer -> clock.offsetOf(onNode, onApiServer)));
    }
}
