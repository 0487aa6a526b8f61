package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Sees every version of a NodePower, and checks that its energy never falls and never outruns the hardware. */
public final class EnergyAudit implements AutoCloseable {
    private final List<String> violations = new CopyOnWriteArrayList<>();
    private final SharedIndexInformer<NodePower> informer;
    private final long startNanos = System.nanoTime();
    private final double maxWatts;
    private volatile long joules;

    /** Start it before the node's first agent. */
    public EnergyAudit(Kube kube, String node, double maxWatts) {
        this.maxWatts = maxWatts;
        informer = kube.client.resources(NodePower.class).withName(node).inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(NodePower added) {
                see(added.getStatus());
            }

            @Override
            public void onUpdate(NodePower before, NodePower after) {
                see(after.getStatus());
            }

            @Override
            public void onDelete(NodePower deleted, boolean unknown) {
                violations.add("the NodePower was deleted");
            }
        });
    }

    private void see(NodePowerStatus status) {
        long now = requireNonNullElse(status.energyJoules(), 0L);
        double possible = maxWatts * (System.nanoTime() - startNanos) / 1e9;
        if (now < joules || now > possible) {
            violations.add("%d J after %d J, when %.0f J were possible".formatted(now, joules, possible));
        }
        joules = now;
    }

    /** Waits for the total to grow, and checks all that came before. */
    public void assertContinues() {
        long before = joules;
        eventually(() -> assertThat(joules).isGreaterThan(before));
        assertThat(violations).isEmpty();
    }

    @Override
    public void close() {
        informer.close();
    }
}
