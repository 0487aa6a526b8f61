package io.powermon.meter.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.TolerantReading;
import io.powermon.kube.Clients;
import io.powermon.kube.Leadership;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches a real API server, and writes statuses to it. It never gets one object by name, which its account may not. */
public final class KubernetesCluster implements Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(KubernetesCluster.class);
    private static final long PAGE = 100;
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager("powermon-meter")
            .withForce(true)
            .build();

    private final KubernetesClient client;
    private final Leadership leadership;
    private final FactStore<PowerMeter, PowerMeter> meters = new FactStore<>(PowerMeter::new, meter -> meter);
    private final FactStore<Node, NodeFacts> nodes = new FactStore<>(Node::new, NodeFacts::of);
    private final FactStore<NodePower, NodePowerFacts> nodePowers = new FactStore<>(NodePower::new, NodePowerFacts::of);
    private final List<SharedIndexInformer<?>> informers;

    public KubernetesCluster(KubernetesClient client, Leadership leadership) {
        this.client = client;
        this.leadership = leadership;
        informers =
                List.of(watch(PowerMeter.class, meters), watch(Node.class, nodes), watch(NodePower.class, nodePowers));
    }

    /** From a pod's service account, or from {@code KUBECONFIG}. */
    public static KubernetesClient connect() {
        Config config = Config.autoConfigure(null);
        config.setUserAgent("powermon-meter");
        // A write is repeated by a later pass, within the budget and with a newer reading.
        config.getRequestConfig().setRequestRetryBackoffLimit(0);
        return Clients.create(config, TolerantReading.serialization());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the informer tries for ever
    private <T extends HasMetadata> SharedIndexInformer<T> watch(Class<T> kind, FactStore<T, ?> store) {
        SharedIndexInformer<T> informer = client.resources(kind)
                .withLimit(PAGE)
                .runnableInformer(0)
                .removeNamespaceIndex()
                .itemStore(store)
                .exceptionHandler((started, failure) -> {
                    LOG.warn("cannot watch {}s; check the API server, and that crds/ is applied", kind.getSimpleName());
                    return true;
                });
        informer.start();
        return informer;
    }

    /** Until then, an object that is missing may only be unlisted. */
    public boolean hasSynced() {
        return informers.stream().allMatch(SharedIndexInformer::hasSynced);
    }

    @Override
    public Collection<PowerMeter> meters() {
        return meters.facts().values();
    }

    @Override
    public Map<String, NodeFacts> nodes() {
        return nodes.facts();
    }

    @Override
    public Map<String, NodePowerFacts> nodePowers() {
        return nodePowers.facts();
    }

    @Override
    public void writeReading(String node, MeterReading reading) {
        apply(new NodePower(), node, Map.of("meter", reading));
    }

    /** An empty apply would leave the fields that the operator set when it marked the reading Stale. */
    @Override
    public void removeReading(String node) {
        patch(new NodePower(), node, PatchContext.of(PatchType.JSON_MERGE), "{\"status\":{\"meter\":null}}");
    }

    @Override
    public void writeStatus(String meter, PowerMeterStatus status) {
        apply(new PowerMeter(), meter, status);
    }

    private void apply(HasMetadata blank, String name, Object status) {
        var object = Map.of(
                "apiVersion",
                blank.getApiVersion(),
                "kind",
                blank.getKind(),
                "metadata",
                Map.of("name", name),
                "status",
                status);
        patch(blank, name, APPLY, client.getKubernetesSerialization().asJson(object));
    }

    private void patch(HasMetadata blank, String name, PatchContext how, String body) {
        // The process may have been paused since the pass that asked for this write began.
        if (!leadership.isLeader()) {
            throw new IllegalStateException("this meter no longer leads");
        }
        blank.setMetadata(new ObjectMetaBuilder().withName(name).build());
        client.resource(blank).subresource("status").patch(how, body);
    }
}
