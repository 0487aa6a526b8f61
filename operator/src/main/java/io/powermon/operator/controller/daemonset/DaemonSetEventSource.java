package io.powermon.operator.controller.daemonset;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.kube.ClusterCache;
import java.util.Set;

/**
 * Triggers a monitor's reconciler when its DaemonSet is created, edited or deleted, and gives it that DaemonSet. It
 * reads the {@link ClusterCache}, which says why the informer is not the SDK's.
 */
public final class DaemonSetEventSource extends AbstractEventSource<DaemonSet, PowerMonitor>
        implements ResourceEventHandler<DaemonSet> {
    private final ClusterCache cache;

    public DaemonSetEventSource(ClusterCache cache) {
        super(DaemonSet.class, "daemonsets");
        this.cache = cache;
    }

    @Override
    public void start() {
        super.start();
        cache.addDaemonSetHandler(this);
    }

    @Override
    public Set<DaemonSet> getSecondaryResources(PowerMonitor monitor) {
        DaemonSet live = cache.daemonSet(AgentDaemonSet.nameOf(monitor));
        return live == null ? Set.of() : Set.of(live);
    }

    @Override
    public void onAdd(DaemonSet added) {
        trigger(added);
    }

    /** A rollout changes the status for each pod, so only an edit counts. */
    @Override
    public void onUpdate(DaemonSet before, DaemonSet after) {
        ObjectMeta was = before.getMetadata();
        ObjectMeta is = after.getMetadata();
        if (!was.getGeneration().equals(is.getGeneration())
                || !was.getLabels().equals(is.getLabels())
                || !was.getOwnerReferences().equals(is.getOwnerReferences())) {
            trigger(after);
        }
    }

    @Override
    public void onDelete(DaemonSet deleted, boolean finalStateUnknown) {
        trigger(deleted);
    }

    /** By name, since an edit may have removed the owner reference. */
    private void trigger(DaemonSet daemonSet) {
        if (isRunning()) {
            AgentDaemonSet.monitorNameOf(daemonSet)
                    .ifPresent(monitor -> getEventHandler().handleEvent(new Event(new ResourceID(monitor))));
        }
    }
}
