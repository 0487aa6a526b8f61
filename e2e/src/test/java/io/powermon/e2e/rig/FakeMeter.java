package io.powermon.e2e.rig;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.NodePower;
import io.powermon.api.PowerMeter;
import io.powermon.api.TolerantReading;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Plays powermon-meter under its account, for tests of what the others make of it. It writes once a second. */
public final class FakeMeter implements AutoCloseable {
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager("powermon-meter")
            .withForce(true)
            .build();

    private final Kube kube;
    private final KubernetesClient client;
    private final Map<String, Runnable> writes = new HashMap<>();
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final long startNanos = System.nanoTime();
    private boolean paused;

    @SuppressWarnings("FutureReturnValueIgnored")
    public FakeMeter(Kube kube) {
        this.kube = kube;
        Config config = new ConfigBuilder(kube.client.getConfiguration())
                .withImpersonateUsername("system:serviceaccount:" + Project.NAMESPACE + ":powermon-meter")
                .build();
        client = new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(TolerantReading.serialization())
                .build();
        ticker.scheduleWithFixedDelay(this::writeAll, 0, 1, TimeUnit.SECONDS);
    }

    /** As if the node had always drawn that. */
    public synchronized void read(String node, int watts) {
        writes.put(node, () -> {
            long millis = (System.nanoTime() - startNanos) / 1_000_000;
            writeNode(
                    node,
                    "state: Working, watts: %d, epoch: e, joules: %d, measuredMillis: %d"
                            .formatted(watts, watts * millis / 1000, millis));
        });
    }

    public synchronized void readOff(String node) {
        writes.put(node, () -> writeNode(node, "state: 'Off'"));
    }

    public synchronized void readPdu(String meter, String pdu, int watts) {
        writes.put(meter, () -> write(PowerMeter.class, meter, """
                        {sequence: %d, intervalSeconds: 2, measured: 1/1, pdus: [{name: %s, state: Working, reason: fake, watts: %d, units: 2}],
                         conditions: [{type: Ready, status: 'True', reason: AllAnswer, message: 1 of 1 devices answer}]}""".formatted(FakeAgents.nextSequence(), pdu, watts)));
    }

    public synchronized void setPaused(boolean paused) {
        this.paused = paused;
    }

    private void writeNode(String node, String fields) {
        write(
                NodePower.class,
                node,
                "{meter: {name: fake, sequence: %d, intervalSeconds: 2, %s}}"
                        .formatted(FakeAgents.nextSequence(), fields));
    }

    private void write(Class<? extends HasMetadata> kind, String name, String status) {
        String object = "{apiVersion: powermon.io/v1alpha1, kind: %s, metadata: {name: %s}, status: %s}"
                .formatted(kind.getSimpleName(), name, status);
        try {
            // Given only a name, the client would first get the object, which this account may not.
            client.resource(client.getKubernetesSerialization().unmarshal(kube.json(object), kind))
                    .subresource("status")
                    .patch(APPLY, kube.json(object));
        } catch (KubernetesClientException e) {
            System.err.println("a fake reading was refused: " + e.getMessage());
        }
    }

    private synchronized void writeAll() {
        if (!paused) {
            writes.values().forEach(Runnable::run);
        }
    }

    @Override
    public void close() {
        ticker.shutdownNow();
        client.close();
    }
}
