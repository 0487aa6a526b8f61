package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.utils.URLUtils;
import io.powermon.api.EnergyRecord;
import io.powermon.api.NodePower;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.operator.accounting.model.Observations;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.Informers;
import io.powermon.operator.kube.write.Events;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Sends accounting's requests with the operator's Kubernetes client. */
@Singleton
class KubernetesAccountingClient implements AccountingClient {
    private static final int TIMEOUT_SECONDS = 10;
    private static final int OBJECTS_PER_PAGE = 200;
    private static final int RECORDS_PER_PAGE = 25;

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final Events events;

    KubernetesAccountingClient(KubernetesClient client, ClusterCache cache, Events events) {
        this.events = events;
        this.client = client;
        this.cache = cache;
    }

    @Override
    public Instant apiServerTime() {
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

    @Override
    public Optional<EnergyRecord> energyRecord(String node) {
        return Optional.ofNullable(
                client.resources(EnergyRecord.class).withName(node).get());
    }

    @Override
    public Optional<NodePower> nodePower(String node) {
        // The operator may list NodePowers, but not get them.
        return client.resources(NodePower.class).withField("metadata.name", node).list().getItems().stream()
                .findFirst();
    }

    @Override
    public boolean hasGpus(String node) {
        return cache.hasGpus(node);
    }

    @Override
    public void patchJob(JobTotals.Job job, String mergePatch) {
        // Given only a name, the client would read the Job first.
        Job named = new JobBuilder()
                .withNewMetadata()
                .withNamespace(job.namespace())
                .withName(job.name())
                .endMetadata()
                .build();
        client.batch().v1().jobs().resource(named).patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch);
    }

    @Override
    public void announce(HasMetadata about, String reason, String message) {
        events.normal(about, reason, message);
    }

    @Override
    public Watches watch(boolean namespaces, Listener listener) {
        List<SharedIndexInformer<?>> informers = new ArrayList<>(List.of(
                withSpans(client.pods().inAnyNamespace(), Span.POD, listener),
                withSpans(client.nodes(), Span.NODE, listener),
                objects(client.apps().replicaSets().inAnyNamespace(), listener, () -> {}, deleted -> {}),
                objects(client.batch().v1().jobs().inAnyNamespace(), listener, () -> {}, deleted -> {}),
                Informers.uncachedExcept(
                        record -> EnergyRecordIngester.whyUnreadable(record).isPresent(),
                        client.resources(EnergyRecord.class),
                        RECORDS_PER_PAGE,
                        record -> record.getMetadata().getName(),
                        listener::onRecord,
                        listener::onRecordDeleted)));
        if (namespaces) {
            informers.add(withSpans(client.namespaces(), Span.NAMESPACE, listener));
        }
        informers.forEach(SharedIndexInformer::start);
        return new InformerWatches(informers);
    }

    private static <T extends HasMetadata> SharedIndexInformer<T> withSpans(
            Informable<T> source, String prefix, Listener listener) {
        return objects(source, listener, () -> listener.onListBegun(prefix), listener::onObjectDeleted);
    }

    private static <T extends HasMetadata> SharedIndexInformer<T> objects(
            Informable<T> source, Listener listener, Runnable onListBegun, Consumer<String> onDeleted) {
        return Informers.uncached(
                source,
                OBJECTS_PER_PAGE,
                listener::hasRoom,
                Observations::objectOf,
                onListBegun,
                listener::onObject,
                onDeleted);
    }

    private record InformerWatches(List<SharedIndexInformer<?>> informers) implements Watches {
        @Override
        public boolean areCurrent() {
            return informers.stream().allMatch(informer -> informer.hasSynced() && informer.isWatching());
        }

        @Override
        public boolean hasOneStopped() {
            return informers.stream()
                    .anyMatch(
                            informer -> informer.stopped().toCompletableFuture().isDone());
        }

        @Override
        public void stop() {
            informers.forEach(SharedIndexInformer::stop);
        }
    }
}
