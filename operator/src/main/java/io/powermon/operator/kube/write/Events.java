package io.powermon.operator.kube.write;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.Api;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and queues Kubernetes Events. A failure to write one stops nothing else. */
@Singleton
public class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);

    private final KubernetesClient client;
    private final WriteSubmitter queue;
    private final OperatorClock clock;
    private final AtomicLong count = new AtomicLong();

    Events(KubernetesClient client, WriteSubmitter queue, OperatorClock clock) {
        this.clock = clock;
        this.client = client;
        this.queue = queue;
    }

    public void warning(HasMetadata about, String reason, String message) {
        LOG.warn("{} {}: {}", about.getKind(), about.getMetadata().getName(), message);
        create(about, "Warning", reason, message);
    }

    public void normal(HasMetadata about, String reason, String message) {
        LOG.info("{} {}: {}", about.getKind(), about.getMetadata().getName(), message);
        create(about, "Normal", reason, message);
    }

    private void create(HasMetadata about, String type, String reason, String message) {
        String now = Api.timestamp(clock.instant());
        Event event = new EventBuilder()
                // The API server keeps Events about cluster-scoped objects in this namespace.
                .withNewMetadata()
                .withGenerateName(about.getMetadata().getName() + "-")
                .withNamespace("default")
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(about.getApiVersion())
                .withKind(about.getKind())
                .withName(about.getMetadata().getName())
                .withUid(about.getMetadata().getUid())
                .endInvolvedObject()
                .withNewSource()
                .withComponent("powermon-operator")
                .endSource()
                .withType(type)
                .withReason(reason)
                .withMessage(message)
                .withCount(1)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .build();
        queue.submit(new Write(
                "Event " + count.incrementAndGet(),
                WritePriority.EVENT,
                () -> client.v1().events().resource(event).create()));
    }
}
