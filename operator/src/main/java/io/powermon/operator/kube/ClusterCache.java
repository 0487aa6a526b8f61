package io.powermon.operator.kube;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.kube.model.WriteTimes;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Caches the objects that monitoring reads, each kind once. Lists are paged and objects trimmed, so that 5,000 nodes
 * fit.
 *
 * <p>Monitors and budgets come from the SDK's caches. The other informers are not the SDK's, because it holds a
 * reconciler back for up to 2 minutes while one of them cannot list. That reconciler could not mark old figures as
 * unconfirmed.
 */
@Singleton
public class ClusterCache implements ClusterView {
    private static final long PAGE = 250;

    private final String namespace;
    private final List<SharedIndexInformer<?>> informers = new ArrayList<>();
    private final Map<String, InformerState> essential;
    private final PrimaryCache<PowerMonitor> monitors = new PrimaryCache<>();
    private final PrimaryCache<PowerBudget> budgets = new PrimaryCache<>();
    private final SharedIndexInformer<NodePower> nodePowers;
    private final SharedIndexInformer<Node> nodes;

    private final SharedIndexInformer<DaemonSet> daemonSets;
    private final SharedIndexInformer<Event> podRefusals;
    private final @Nullable SharedIndexInformer<PowerMeter> meters;
    private final InstalledCrds crds;
    private final OwnWrites ownWrites;

    private final Map<String, List<Pod>> podsByNode = new ConcurrentHashMap<>();
    private final Map<String, WriteTimes> writeTimes = new ConcurrentHashMap<>();
    private final Set<String> changedNodes = ConcurrentHashMap.newKeySet();

    ClusterCache(KubernetesClient client, OperatorConfig config, InstalledCrds crds, OperatorClock clock) {
        this.crds = crds;
        ownWrites = new OwnWrites(clock);
        namespace = config.namespace();

        nodePowers = informer(client.resources(NodePower.class), this::noteWriteTimes, this::nodePowerChanged);
        nodes = informer(client.nodes(), Trimming::node, this::nodeChanged);
        var pods = informer(
                client.pods().inNamespace(namespace).withLabel(Api.MONITOR_LABEL), Trimming::pod, this::podChanged);
        daemonSets = informer(client.apps().daemonSets().inNamespace(namespace));
        podRefusals = informer(client.v1()
                .events()
                .inNamespace(namespace)
                .withField("involvedObject.kind", "DaemonSet")
                .withField("reason", "FailedCreate"));
        meters = config.meterEnabled() ? informer(client.resources(PowerMeter.class)) : null;
        // Events only explain a refusal, and monitors need no budgets or PDUs, so the loss of those watches stops
        // nothing else.
        essential = new TreeMap<>(Map.of(
                "PowerMonitors",
                monitors,
                "NodePowers",
                InformerState.of(nodePowers),
                "Nodes",
                InformerState.of(nodes),
                "pods",
                InformerState.of(pods),
                "DaemonSets",
                InformerState.of(daemonSets)));
    }

    private <T extends HasMetadata> SharedIndexInformer<T> informer(Informable<T> source) {
        return informer(source, UnaryOperator.identity(), (object, removed) -> {});
    }

    private <T extends HasMetadata> SharedIndexInformer<T> informer(
            Informable<T> source, UnaryOperator<T> trim, TrimmedStore.Listener<T> listener) {
        SharedIndexInformer<T> informer = Informers.into(source, PAGE, new TrimmedStore<>(trim, listener));
        informers.add(informer);
        return informer;
    }

    private void nodeChanged(HasMetadata namedAfterNode, boolean removed) {
        changedNodes.add(namedAfterNode.getMetadata().getName());
    }

    /** The store drops the managedFields. */
    private NodePower noteWriteTimes(NodePower power) {
        writeTimes.put(power.getMetadata().getName(), WriteTimes.of(power));
        return power;
    }

    private void nodePowerChanged(NodePower power, boolean removed) {
        if (removed) {
            writeTimes.remove(power.getMetadata().getName());
        }
        nodeChanged(power, removed);
    }

    private void podChanged(Pod pod, boolean removed) {
        String node = pod.getSpec().getNodeName();
        podsByNode.compute(node, (name, before) -> {
            List<Pod> after = new ArrayList<>(requireNonNullElse(before, List.of()));
            after.removeIf(other ->
                    other.getMetadata().getName().equals(pod.getMetadata().getName()));
            if (!removed) {
                after.add(pod);
            }
            return after.isEmpty() ? null : after;
        });
        changedNodes.add(node);
    }

    @Override
    public void touch(String node) {
        changedNodes.add(node);
    }

    @Override
    public List<String> takeChangedNodes() {
        List<String> taken = List.copyOf(changedNodes);
        taken.forEach(changedNodes::remove);
        return taken;
    }

    /** The monitors' reconciler must register this, or there are no {@link #monitors}. */
    public EventSource<?, PowerMonitor> shareMonitors(EventSourceContext<PowerMonitor> context) {
        return monitors.attachOnStart(context);
    }

    /** The budgets' reconciler must register this, or there are no {@link #budgets}. */
    public EventSource<?, PowerBudget> shareBudgets(EventSourceContext<PowerBudget> context) {
        return budgets.attachOnStart(context);
    }

    public void addDaemonSetHandler(ResourceEventHandler<DaemonSet> handler) {
        daemonSets.addEventHandler(handler);
    }

    /** Returns at once. The informers keep trying until the API server answers. */
    public void start() {
        informers.forEach(SharedIndexInformer::start);
    }

    public void stop() {
        informers.forEach(SharedIndexInformer::stop);
    }

    /** Nothing may be concluded from an object's absence before this is true. */
    public boolean hasSynced() {
        return essential.values().stream().allMatch(InformerState::hasSynced);
    }

    /** The informers that monitoring cannot do without, by kind. */
    Map<String, InformerState> essentialInformers() {
        return essential;
    }

    InformerState budgetInformer() {
        return budgets;
    }

    public boolean hasDeadInformer() {
        return Stream.concat(Stream.of(monitors, budgets), informers.stream().map(InformerState::of))
                .anyMatch(InformerState::hasStopped);
    }

    @Override
    public List<PowerMonitor> monitors() {
        return monitors.list().filter(monitor -> !monitor.isMarkedForDeletion()).toList();
    }

    @Override
    public List<PowerBudget> budgets() {
        return budgets.list().toList();
    }

    @Override
    public boolean isMeterInstalled() {
        return meters != null;
    }

    @Override
    public List<PowerMeter> meters() {
        // If the CRD is deleted between two watches, the informer never learns that its objects are gone.
        return meters == null || crds.isMissing(PowerMeter.class)
                ? List.of()
                : meters.getStore().list();
    }

    @Override
    public boolean hasListedMeters() {
        return meters == null || meters.hasSynced();
    }

    @Override
    public boolean hasListedBudgets() {
        return budgets.hasSynced();
    }

    @Override
    public boolean hasCurrentCrds() {
        return crds.finding().filter(found -> found.outdated().isEmpty()).isPresent();
    }

    @Override
    public @Nullable Node node(String name) {
        return nodes.getStore().getByKey(name);
    }

    public boolean hasGpus(String name) {
        Node node = node(name);
        return node != null && Trimming.hasGpus(node);
    }

    @Override
    public @Nullable NodePower nodePower(String node) {
        return ownWrites.newest(node, nodePowers.getStore().getByKey(node));
    }

    @Override
    public WriteTimes writeTimes(String node) {
        return writeTimes.getOrDefault(node, WriteTimes.UNKNOWN);
    }

    @Override
    public void wrote(NodePower object) {
        ownWrites.add(object);
        nodeChanged(object, false);
    }

    @Override
    public List<Pod> agentPodsOn(String node) {
        return podsByNode.getOrDefault(node, List.of());
    }

    @Override
    public @Nullable DaemonSet daemonSet(String name) {
        return daemonSets.getStore().getByKey(Cache.namespaceKeyFunc(namespace, name));
    }

    /** Why the DaemonSet's pods were last refused. An admission refusal leaves no other trace. */
    public Optional<String> podRefusal(String daemonSetName) {
        // An Event outlives its cause, so it counts only while the DaemonSet is short of pods.
        return Optional.ofNullable(daemonSet(daemonSetName))
                .filter(set -> set.getStatus() == null
                        || requireNonNullElse(set.getStatus().getDesiredNumberScheduled(), 0) == 0
                        || set.getStatus().getCurrentNumberScheduled()
                                < set.getStatus().getDesiredNumberScheduled())
                .flatMap(this::lastPodRefusal);
    }

    private Optional<String> lastPodRefusal(DaemonSet daemonSet) {
        return podRefusals.getStore().list().stream()
                .filter(event -> daemonSet
                        .getMetadata()
                        .getUid()
                        .equals(event.getInvolvedObject().getUid()))
                .max(comparing(event -> requireNonNullElse(event.getLastTimestamp(), "")))
                .map(Event::getMessage);
    }
}
