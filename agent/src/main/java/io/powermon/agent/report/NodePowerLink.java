package io.powermon.agent.report;

import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import org.jspecify.annotations.Nullable;

/** One NodePower in the API server. Its watch never reconnects by itself: the reporter does that, with jitter. */
final class NodePowerLink {
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager("powermon-agent")
            .withForce(true)
            .build();

    private final KubernetesClient client;
    private final String node;
    private final Runnable onChange;
    private @Nullable NodePower latest;
    private volatile @Nullable Subscription subscription;

    NodePowerLink(KubernetesClient client, String node, Runnable onChange) {
        this.client = client;
        this.node = node;
        this.onChange = onChange;
    }

    boolean isConnected() {
        Subscription current = subscription;
        return current != null && !current.ended;
    }

    void connect() {
        disconnect();
        var own = client.resources(NodePower.class).withField("metadata.name", node);
        KubernetesResourceList<NodePower> list = own.list();
        replace(list.getItems().isEmpty() ? null : list.getItems().get(0));
        var fresh = new Subscription();
        fresh.watch =
                own.withResourceVersion(list.getMetadata().getResourceVersion()).watch(fresh);
        subscription = fresh;
    }

    void disconnect() {
        Subscription old = subscription;
        subscription = null;
        if (old != null && old.watch != null) {
            old.ended = true;
            old.watch.close();
        }
    }

    /** The reply holds the current spec, so a watch that has died silently delays a change by one report at most. */
    void apply(NodePowerStatus status) {
        var report = new NodePower();
        report.getMetadata().setName(node);
        report.setStatus(status);
        update(client.resources(NodePower.class)
                .withName(node)
                .subresource("status")
                .patch(APPLY, report));
    }

    synchronized @Nullable NodePower latest() {
        return latest;
    }

    private synchronized void replace(@Nullable NodePower object) {
        latest = object;
    }

    /** Replies and watch events can overtake each other. */
    private synchronized void update(NodePower object) {
        boolean outdated = latest != null
                && latest.getMetadata().getUid().equals(object.getMetadata().getUid())
                && latest.getMetadata().getGeneration() > object.getMetadata().getGeneration();
        if (!outdated) {
            latest = object;
        }
    }

    private final class Subscription implements Watcher<NodePower> {
        private volatile boolean ended;
        private @Nullable Watch watch;

        @Override
        public void eventReceived(Action action, NodePower object) {
            if (ended) {
                return;
            }
            if (action == Action.DELETED) {
                replace(null);
            } else if (action == Action.ADDED || action == Action.MODIFIED) {
                update(object);
            }
            onChange.run();
        }

        @Override
        public void onClose(WatcherException cause) {
            ended = true;
            onChange.run();
        }
    }
}
