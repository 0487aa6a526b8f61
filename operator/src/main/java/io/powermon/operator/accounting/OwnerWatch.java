package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.accounting.model.JobAnnotations;
import io.powermon.operator.accounting.model.Observations;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes the controller of every pod, ReplicaSet and Job to the ledger, so that a pod's energy finds its workload after
 * the pod is gone. It caches no objects, since there may be 150,000.
 */
final class OwnerWatch {

    /** About 20 MB while the database is away. What does not fit is listed again when it is back. */
    private static final int BACKLOG = 40_000;

    private static final int ROWS_PER_WRITE = 2000;

    private final Ledger ledger;
    private final @Nullable JobAnnotator annotator;
    private final Backlog<Ownership> owners = new Backlog<>(BACKLOG);
    private final Backlog<JobTotals.Finish> finishes = new Backlog<>(BACKLOG / 4);

    /** {@code annotator} is null unless Jobs are annotated. */
    OwnerWatch(Ledger ledger, @Nullable JobAnnotator annotator) {

        this.ledger = ledger;
        this.annotator = annotator;
    }

    /** Takes a new version of a pod, ReplicaSet or Job. Any thread may call it. */
    void onWorkload(HasMetadata object) {
        noteController(object);
        if (annotator != null && object instanceof Job job) {
            if (JobAnnotations.areCopied(job)) {
                annotator.removeCopiedFigures(job);
            }
            JobAnnotations.finishOf(job)
                    .ifPresent(finish -> finishes.offer(finish.job().uid(), finish));
        }
    }

    private void noteController(HasMetadata object) {
        ObjectMeta metadata = object.getMetadata();
        Optional<String> staticHash = Observations.staticPodHash(object);
        Ownership.Controller controller = metadata.getOwnerReferences().stream()
                .filter(owner -> Boolean.TRUE.equals(owner.getController()) && staticHash.isEmpty())
                .map(owner -> new Ownership.Controller(owner.getUid(), owner.getKind(), owner.getName()))
                .findFirst()
                .orElse(null);
        if (object instanceof Pod || (controller != null && metadata.getNamespace() != null)) {
            String uid = staticHash.orElse(metadata.getUid());
            owners.offer(uid, new Ownership(uid, metadata.getNamespace(), metadata.getName(), controller));
        }
    }

    boolean hasRoom() {
        return owners.hasRoomForList() && finishes.hasRoomForList();
    }

    /** Writes all that is waiting. Returns false if some was dropped, and must be listed again. */
    boolean flush() {
        int most;
        do {
            Map<String, Ownership> noted = owners.oldest(ROWS_PER_WRITE);
            Map<String, JobTotals.Finish> finished = finishes.oldest(ROWS_PER_WRITE);
            most = Math.max(noted.size(), finished.size());
            if (most > 0) {
                ledger.change(sql -> {
                    Owners.note(sql, noted.values(), ledger.now());
                    JobTotals.finished(sql, finished.values(), ledger.now());
                });
            }
            owners.done(noted);
            finishes.done(finished);
        } while (most == ROWS_PER_WRITE);
        boolean ownersDropped = owners.takeOverflow();
        return !finishes.takeOverflow() && !ownersDropped;
    }
}
