package io.powermon.operator.accounting.model;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.powermon.api.Api;
import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.kube.model.ManagedFields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the annotations that show a finished Job's energy. In each map, a null value removes that annotation. */
public final class JobAnnotations {
    private static final String JOULES = Api.GROUP + "/energy-joules";
    private static final String ACTIVE_JOULES = Api.GROUP + "/active-energy-joules";
    private static final String GPU_JOULES = Api.GROUP + "/gpu-energy-joules";
    private static final String SCOPE = Api.GROUP + "/energy-scope";
    private static final String CAVEAT = Api.GROUP + "/energy-caveat";
    private static final String JOB_UID = Api.GROUP + "/energy-job-uid";

    private JobAnnotations() {}

    /** Empty unless it has finished and has no figures of its own yet. */
    public static Optional<JobTotals.Finish> finishOf(Job job) {
        JobStatus status = job.getStatus();
        if (status == null || areOwn(job.getMetadata())) {
            return Optional.empty();
        }
        return status.getConditions().stream()
                .filter(condition -> "True".equals(condition.getStatus())
                        && ("Complete".equals(condition.getType()) || "Failed".equals(condition.getType())))
                .flatMap(condition -> Api.instant(condition.getLastTransitionTime()).stream())
                .findFirst()
                .map(time -> new JobTotals.Finish(
                        identityOf(job),
                        requireNonNullElse(status.getSucceeded(), 0) + requireNonNullElse(status.getFailed(), 0),
                        time));
    }

    public static JobTotals.Job identityOf(Job job) {
        ObjectMeta metadata = job.getMetadata();
        return new JobTotals.Job(metadata.getUid(), metadata.getNamespace(), metadata.getName());
    }

    /** Whether it has another Job's figures, as when it was made from an exported manifest. */
    public static boolean areCopied(Job job) {
        return figuresIn(job.getMetadata()).findAny().isPresent() && !areOwn(job.getMetadata());
    }

    private static Stream<String> figuresIn(ObjectMeta job) {
        return Stream.of(JOULES, CAVEAT).filter(job.getAnnotations()::containsKey);
    }

    private static boolean areOwn(ObjectMeta job) {
        return figuresIn(job)
                .anyMatch(key -> job.getAnnotations().containsKey(JOB_UID)
                        ? job.getUid().equals(job.getAnnotations().get(JOB_UID))
                        : !cameWithTheJob(job, key));
    }

    /** For figures that name no Job. An entry's time is that of its manager's last write. */
    private static boolean cameWithTheJob(ObjectMeta job, String key) {
        Instant created = Api.instant(job.getCreationTimestamp()).orElse(Instant.MIN);
        return job.getManagedFields().stream()
                .filter(entry -> ManagedFields.owns(entry, "metadata", "annotations", key))
                .anyMatch(entry -> ManagedFields.owns(entry, "spec") && !wroteAfter(entry, created));
    }

    private static boolean wroteAfter(ManagedFieldsEntry entry, Instant time) {
        return Api.instant(entry.getTime()).filter(time::isBefore).isPresent();
    }

    public static Map<String, @Nullable String> none() {
        Map<String, @Nullable String> annotations = new HashMap<>();
        List.of(JOULES, ACTIVE_JOULES, GPU_JOULES, SCOPE, CAVEAT, JOB_UID).forEach(key -> annotations.put(key, null));
        return annotations;
    }

    /** Why its figure is a lower bound, an estimate or missing. */
    public static List<String> caveatsOf(JobTotals.JobTotal total, ReportRequest.@Nullable Idle idle) {
        Sums energy = total.energy();
        EnergyScope scope = energy.scope();
        List<String> caveats = new ArrayList<>();
        String lacking = energy.has(Sums.GPUS_UNMEASURED) ? "incomplete" : "a lower bound";
        if (scope == null) {
            caveats.add("none of its time was measured");
        } else if (total.endedPods() < total.pods()) {
            caveats.add("%s: only %d of its %d pods were recorded to their end"
                    .formatted(lacking, total.endedPods(), total.pods()));
        } else if (energy.has(Sums.PARTIAL)) {
            caveats.add(lacking + ": some of its time was not measured");
        }
        if (energy.has(Sums.GPUS_UNMEASURED)) {
            caveats.add(
                    energy.has(Sums.GPUS_MEASURED)
                            ? "it may be too high or too low, since a GPU on its node had no reading or no known holder for some time, or the BMC left it out"
                            : "it ran on a node with GPUs, whose power is not measured apart");
        }
        if (energy.has(Sums.GPU_ESTIMATED)) {
            caveats.add("its GPU energy is an estimate, since it shared a GPU");
        }
        if (energy.has(Sums.NO_BASELINE)) {
            caveats.add("its active energy includes idle energy, since its node had no idle baseline yet");
        }
        if (idle == ReportRequest.Idle.reserved && total.reservedJoules() == null) {
            caveats.add("its idle energy is shared by CPU time, since it began before its reservations were summed");
        }
        if (total.partOf() != null) {
            caveats.add("it is a part of %s, whose row in a report by workload has the whole run"
                    .formatted(total.partOf()));
        }
        return caveats;
    }

    /** With its idle energy under the site's policy. Without one, that is shared by CPU time. */
    public static long joulesOf(JobTotals.JobTotal total, ReportRequest.@Nullable Idle idle) {
        Sums energy = total.energy();
        return energy.activeJoules()
                + switch (requireNonNullElse(idle, ReportRequest.Idle.shared)) {
                    case apart -> 0;
                    case shared -> energy.idleJoules();
                    case reserved -> requireNonNullElse(total.reservedJoules(), energy.idleJoules());
                };
    }

    public static Map<String, @Nullable String> of(JobTotals.JobTotal total, ReportRequest.@Nullable Idle idle) {
        Sums energy = total.energy();
        EnergyScope scope = energy.scope();
        List<String> caveats = caveatsOf(total, idle);
        Map<String, @Nullable String> annotations = new HashMap<>();
        annotations.put(JOULES, scope == null ? null : String.valueOf(joulesOf(total, idle)));
        annotations.put(ACTIVE_JOULES, scope == null ? null : String.valueOf(energy.activeJoules()));
        annotations.put(
                GPU_JOULES, scope != null && energy.has(Sums.GPUS_MEASURED) ? String.valueOf(total.gpuJoules()) : null);
        annotations.put(SCOPE, scope == null ? null : scope.name());
        annotations.put(CAVEAT, caveats.isEmpty() ? null : String.join("; ", caveats));
        annotations.put(JOB_UID, total.job().uid());
        return annotations;
    }
}
