package io.powermon.operator.accounting;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.accounting.model.JobAnnotations;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Annotates each finished Job with its energy from the ledger, so that tenants need no access to the reports. A
 * tenant's webhook can delay or refuse a patch. So each namespace's patches run on a thread of their own, and it gets
 * no more until they are done.
 */
final class JobAnnotator {
    static final Duration BATCH_PERIOD = Duration.ofSeconds(4);

    private static final Logger LOG = LoggerFactory.getLogger(JobAnnotator.class);
    private static final Duration JOB_RETRY = Duration.ofMinutes(10);
    private static final Duration NAMESPACE_PAUSE = Duration.ofMinutes(1);
    private static final int UNPROCESSABLE = 422;

    /** What does not fit is found again by the daily listing. */
    private static final int MOST_COPIES = 10_000;

    private final AccountingClient client;
    private final Ledger ledger;
    private final int jobsPerBatch;
    private final OperatorClock clock;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Backlog<RemovalPatch> copies = new Backlog<>(MOST_COPIES);
    private final Map<String, CompletableFuture<PatchResults>> running = new HashMap<>();
    private final Map<String, Periodic> paused = new HashMap<>();

    private sealed interface Patch {
        JobTotals.Job job();
    }

    private record EnergyPatch(JobTotals.JobTotal total) implements Patch {
        @Override
        public JobTotals.Job job() {
            return total.job();
        }
    }

    /** It holds for one version of the Job, so it cannot remove the Job's own figures if those come first. */
    private record RemovalPatch(JobTotals.Job job, String resourceVersion) implements Patch {}

    /** A namespace's batch ends at its first failure. */
    private record PatchResults(List<Patch> finished, List<Patch> failed) {}

    JobAnnotator(AccountingClient client, Ledger ledger, int writesPerSecond, OperatorClock clock) {
        this.clock = clock;
        this.client = client;
        this.ledger = ledger;
        // A twentieth of the write budget.
        jobsPerBatch = (int) (writesPerSecond * BATCH_PERIOD.toSeconds() / 20);
    }

    /** Any thread may call it. */
    void removeCopiedFigures(Job job) {
        copies.offer(
                job.getMetadata().getUid(),
                new RemovalPatch(
                        JobAnnotations.identityOf(job), job.getMetadata().getResourceVersion()));
    }

    /** Never waits for a patch. */
    void annotate() {
        collectResults();
        paused.values().removeIf(Periodic::isDue);
        Set<String> busy = new HashSet<>(running.keySet());
        busy.addAll(paused.keySet());

        List<Patch> batch =
                new ArrayList<>(copies.oldest((jobsPerBatch + 1) / 2, copy -> !busy.contains(copy.job.namespace()))
                        .values());
        int room = jobsPerBatch - batch.size();
        ledger.write(sql -> JobTotals.due(sql, room, busy, ledger.now()))
                .forEach(total -> batch.add(new EnergyPatch(total)));
        batch.stream()
                .collect(groupingBy(patch -> patch.job().namespace()))
                .forEach((namespace, patches) ->
                        running.put(namespace, CompletableFuture.supplyAsync(() -> sendAll(patches), threads)));
    }

    private void collectResults() {
        List<JobTotals.JobTotal> announced = new ArrayList<>();
        List<JobTotals.JobTotal> postponed = new ArrayList<>();
        for (var namespace : Map.copyOf(running).entrySet()) {
            if (namespace.getValue().isDone()) {
                running.remove(namespace.getKey());
                PatchResults results = namespace.getValue().join();
                results.finished.forEach(patch -> dequeue(patch, announced));
                results.failed.forEach(patch -> dequeue(patch, postponed));
                if (!results.failed.isEmpty()) {
                    paused.computeIfAbsent(namespace.getKey(), name -> new Periodic(clock, NAMESPACE_PAUSE))
                            .done();
                }
            }
        }
        if (!announced.isEmpty() || !postponed.isEmpty()) {
            ledger.change(sql -> {
                JobTotals.announced(sql, announced);
                JobTotals.postpone(sql, postponed, ledger.now().plus(JOB_RETRY));
            });
        }
    }

    /** A removal that failed is offered again when its Job changes, or by the daily listing. */
    private void dequeue(Patch patch, List<JobTotals.JobTotal> totals) {
        if (patch instanceof EnergyPatch energy) {
            totals.add(energy.total);
        } else if (patch instanceof RemovalPatch removal) {
            copies.done(Map.of(removal.job.uid(), removal));
        }
    }

    private PatchResults sendAll(List<Patch> patches) {
        for (int i = 0; i < patches.size(); i++) {
            if (!send(patches.get(i))) {
                return new PatchResults(patches.subList(0, i), List.of(patches.get(i)));
            }
        }
        return new PatchResults(patches, List.of());
    }

    /** Returns false if it is worth trying again. */
    private boolean send(Patch patch) {
        JobTotals.Job job = patch.job();
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        // With the UID, a newer Job of the same name refuses the patch.
        ObjectNode metadata = body.putObject("metadata").put("uid", job.uid());
        if (patch instanceof RemovalPatch removal) {
            metadata.put("resourceVersion", removal.resourceVersion);
        }
        Map<String, @Nullable String> annotations = patch instanceof EnergyPatch energy
                ? JobAnnotations.of(energy.total, ledger.terms().idle())
                : JobAnnotations.none();
        annotations.forEach(metadata.putObject("annotations")::put);
        try {
            client.patchJob(job, body.toString());
            return true;
        } catch (KubernetesClientException e) {
            boolean gone = ApiErrors.isRace(e) || e.getCode() == UNPROCESSABLE;
            if (!gone) {
                LOG.warn("cannot annotate Job {}/{}: {}", job.namespace(), job.name(), ApiErrors.message(e));
            }
            return gone;
        }
    }
}
