package io.powermon.operator.kube;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.kube.Leadership;
import io.powermon.operator.config.OperatorConfig;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Optional;

/** Finds the IP address of the replica that leads, if that is another. */
@Singleton
public class LeaderAddress {
    private final KubernetesClient client;
    private final Leadership leadership;
    private final OperatorConfig config;
    private volatile Known known = new Known("", Optional.empty());

    private record Known(String pod, Optional<String> address) {}

    LeaderAddress(KubernetesClient client, Leadership leadership, OperatorConfig config) {
        this.client = client;
        this.leadership = leadership;
        this.config = config;
    }

    public boolean isAnother() {
        return leadership.otherLeader().isPresent();
    }

    public Optional<String> get() {
        Known last = known;
        return leadership.otherLeader().filter(last.pod::equals).flatMap(pod -> last.address);
    }

    /** Asks each time, since a pod whose sandbox is made anew keeps its name and gets another address. */
    public void refresh() {
        leadership.otherLeader().ifPresent(pod -> known = new Known(pod, addressOf(pod)));
    }

    /** The operator may list its namespace's pods, but not get one. */
    private Optional<String> addressOf(String name) {
        try {
            return client
                    .pods()
                    .inNamespace(config.namespace())
                    .withField("metadata.name", name)
                    .list()
                    .getItems()
                    .stream()
                    .map(pod -> pod.getStatus().getPodIP())
                    .filter(Objects::nonNull)
                    .findFirst();
        } catch (KubernetesClientException apiServerIsAway) {
            return Optional.empty();
        }
    }
}
