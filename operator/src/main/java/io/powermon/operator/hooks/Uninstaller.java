package io.powermon.operator.hooks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Listable;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.Conditions;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.model.BudgetTaint;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.write.StatusPatch;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what the operator made and Helm does not know of. Totals, peaks and alerts stay, and no reading is left to look current. */
@Singleton
public class Uninstaller {
    static final String OPERATOR = "powermon-operator";

    private static final Logger LOG = LoggerFactory.getLogger(Uninstaller.class);
    private static final String REASON = "Uninstalled";
    private static final String MESSAGE = "powermon is not installed";
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    /** A pod on a dead node never ends. */
    private static final Duration POD_TIMEOUT = Duration.ofSeconds(20);

    private final KubernetesClient client;
    private final OperatorConfig config;

    public Uninstaller(KubernetesClient client, OperatorConfig config) {
        this.client = client;
        this.config = config;
    }

    public void run() throws InterruptedException {
        String namespace = config.namespace();
        // A running operator would put everything back.
        stop(OPERATOR);
        var writer = new NodeWriter(client);
        // First, because a taint that is left behind does harm.
        forEach(client.nodes(), node -> BudgetTaint.on(node) != null, node -> removeTaint(writer, node));
        if (config.meterEnabled()) {
            stop("powermon-meter");
            clearMeterStatuses();
        }
        // A large fleet's pods take minutes to go, and must not report over the marks below.
        client.rbac().clusterRoleBindings().withName("powermon-agent").delete();
        client.apps()
                .daemonSets()
                .inNamespace(namespace)
                .withLabel(Api.MONITOR_LABEL)
                .delete();
        awaitNoPods("powermon-agent");
        // `helm test` leaves its pod, for the log.
        client.pods().inNamespace(namespace).withName("powermon-test").delete();

        forEach(client.nodes().withLabel(Api.MONITOR_LABEL), any -> true, node -> writer.label(node, null));
        forEach(client.resources(PowerMonitor.class), any -> true, monitor -> replaceStatus(monitor, Map.of()));
        forEach(
                client.resources(PowerBudget.class),
                any -> true,
                budget -> StatusPatch.replace(
                        client, budget, BudgetStatusBuilder.unconfirmed(budget, REASON, MESSAGE, Instant.now())));
        forEach(
                client.resources(NodePower.class),
                Uninstaller::looksMonitored,
                power -> writer.clearReadings(power, NodePowerStatus.State.Unmonitored, MESSAGE));
        LOG.info("removed the agents, and the nodes' labels and taints");
    }

    /** The kubelet or another owner of taints may write the Node in between. */
    private void removeTaint(NodeWriter writer, Node listed) {
        for (Node node = listed;
                node != null && BudgetTaint.on(node) != null;
                node = client.resource(listed).get()) {
            Node current = node;
            ignoringRaces(() -> writer.taint(current, null));
        }
    }

    private void stop(String deployment) throws InterruptedException {
        ignoringRaces(() -> client.apps()
                .deployments()
                .inNamespace(config.namespace())
                .withName(deployment)
                .patch(MERGE, "{\"spec\": {\"replicas\": 0}}"));
        awaitNoPods(deployment);
        client.leases().inNamespace(config.namespace()).withName(deployment).delete();
    }

    private void clearMeterStatuses() throws InterruptedException {
        try {
            forEach(
                    client.resources(PowerMeter.class),
                    any -> true,
                    meter -> replaceStatus(meter, unitCountsOf(meter)));
        } catch (KubernetesClientException e) {
            // An upgrade by Helm alone does not bring the CRD.
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
        }
    }

    /** The next meter needs them, to notice a unit that has left its chain meanwhile. */
    private static Map<String, Object> unitCountsOf(PowerMeter meter) {
        List<PduReading> pdus =
                meter.getStatus() == null ? List.of() : meter.getStatus().pdus();
        return Map.of(
                "pdus",
                pdus.stream()
                        .map(pdu -> Map.of("name", pdu.name(), "units", pdu.units()))
                        .toList());
    }

    /** A hook that ran out of time goes on where it stopped. */
    private static boolean looksMonitored(NodePower power) {
        return power.getStatus() == null || power.getStatus().state() != NodePowerStatus.State.Unmonitored;
    }

    private void awaitNoPods(String name) throws InterruptedException {
        var pods = client.pods().inNamespace(config.namespace()).withLabel("app.kubernetes.io/name", name);
        Polling.untilNoProblem(
                        POD_TIMEOUT,
                        () -> pods.list(new ListOptionsBuilder().withLimit(1L).build()).getItems().stream()
                                .findFirst()
                                .map(pod -> pod.getMetadata().getName()))
                .ifPresent(pod -> LOG.warn("pod {} has not ended; going on without it", pod));
    }

    private void replaceStatus(HasMetadata resource, Map<String, Object> fields) {
        var conditions = new Conditions(List.of(), resource.getMetadata().getGeneration(), Instant.now());
        conditions.set("Ready", false, REASON, MESSAGE);
        Map<String, Object> status = new HashMap<>(fields);
        status.put("conditions", conditions.build());
        StatusPatch.replace(client, resource, status);
    }

    /** Page by page, and within the write budget. */
    private <T extends HasMetadata> void forEach(
            Listable<? extends KubernetesResourceList<T>> objects, Predicate<T> needsIt, Consumer<T> write)
            throws InterruptedException {
        for (T object : (Iterable<T>) Lists.paged(objects).filter(needsIt)::iterator) {
            long nextWrite = System.nanoTime() + 1_000_000_000L / config.writesPerSecond();
            ignoringRaces(() -> write.accept(object));
            TimeUnit.NANOSECONDS.sleep(nextWrite - System.nanoTime());
        }
    }

    private static void ignoringRaces(Runnable write) {
        try {
            write.run();
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRace(e)) {
                throw e;
            }
        }
    }
}
