package io.powermon.operator.accounting;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.Scope;
import io.powermon.ledger.posting.JobTotals;
import io.powermon.ledger.schema.Sums;
import io.powermon.operator.cluster.ApiErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a finished Job its energy, so that tenants need no access to the reports. */
final class JobAnnotator {
    private static final Logger LOG = LoggerFactory.getLogger(JobAnnotator.class);
    private static final Duration RETRY = Duration.ofMinutes(10);
    private static final int UNPROCESSABLE = 422;
    private static final String JOULES = Api.GROUP + "/energy-joules";
    private static final String ACTIVE_JOULES = Api.GROUP + "/active-energy-joules";
    private static final String SCOPE = Api.GROUP + "/energy-scope";
    private static final String CAVEAT = Api.GROUP + "/energy-caveat";

    private final KubernetesClient client;
    private final Ledger ledger;
    private final int jobsPerPass;

    JobAnnotator(KubernetesClient client, Ledger ledger, int jobsPerPass) {
        this.client = client;
        this.ledger = ledger;
        this.jobsPerPass = jobsPerPass;
    }

    /** Empty unless it has finished and is not annotated yet. */
    static Optional<JobTotals.Finish> finishOf(Job job) {
        ObjectMeta metadata = job.getMetadata();
        JobStatus status = job.getStatus();
        if (status == null
                || metadata.getAnnotations().containsKey(JOULES)
                || metadata.getAnnotations().containsKey(CAVEAT)) {
            return Optional.empty();
        }
        return status.getConditions().stream()
                .filter(condition -> "True".equals(condition.getStatus())
                        && ("Complete".equals(condition.getType()) || "Failed".equals(condition.getType())))
                .flatMap(condition -> Api.instant(condition.getLastTransitionTime()).stream())
                .findFirst()
                .map(time -> new JobTotals.Finish(
                        new JobTotals.Job(metadata.getUid(), metadata.getNamespace(), metadata.getName()),
                        requireNonNullElse(status.getSucceeded(), 0) + requireNonNullElse(status.getFailed(), 0),
                        time));
    }

    /** A null removes its annotation. */
    static Map<String, @Nullable String> annotations(JobTotals.Total total) {
        Sums energy = total.energy();
        Scope scope = energy.scope();
        List<String> caveats = new ArrayList<>();
        if (scope == null) {
            caveats.add("none of its time was measured");
        } else if (total.endedPods() < total.pods()) {
            caveats.add("a lower bound: only %d of its %d pods were recorded to their end"
                    .formatted(total.endedPods(), total.pods()));
        } else if (energy.has(Sums.PARTIAL)) {
            caveats.add("a lower bound: some of its time was not measured");
        }
        if (energy.has(Sums.GPUS)) {
            caveats.add("it ran on a node with GPUs, whose power is not measured apart");
        }
        Map<String, @Nullable String> annotations = new HashMap<>();
        annotations.put(JOULES, scope == null ? null : String.valueOf(energy.joules()));
        annotations.put(ACTIVE_JOULES, scope == null ? null : String.valueOf(energy.activeJoules()));
        annotations.put(SCOPE, scope == null ? null : scope.name());
        annotations.put(CAVEAT, caveats.isEmpty() ? null : String.join("; ", caveats));
        return annotations;
    }

    void annotate() throws SQLException {
        List<JobTotals.Total> due = ledger.write(sql -> JobTotals.due(sql, jobsPerPass, Instant.now()));
        if (!due.isEmpty()) {
            List<JobTotals.Total> settled = due.stream().filter(this::patch).toList();
            ledger.change(sql -> {
                JobTotals.announced(sql, settled);
                // One tenant's webhook must not hold up the others' Jobs.
                JobTotals.postpone(
                        sql,
                        due.stream().filter(total -> !settled.contains(total)).toList(),
                        Instant.now().plus(RETRY));
            });
        }
    }

    /** Returns false if it is worth trying again. */
    private boolean patch(JobTotals.Total total) {
        JobTotals.Job job = total.job();
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        // With the UID, a newer Job of the same name refuses the patch.
        ObjectNode annotations =
                patch.putObject("metadata").put("uid", job.uid()).putObject("annotations");
        annotations(total).forEach(annotations::put);
        try {
            // The client's own patch would read the Job first.
            client.batch()
                    .v1()
                    .jobs()
                    .resource(new JobBuilder()
                            .withNewMetadata()
                            .withNamespace(job.namespace())
                            .withName(job.name())
                            .endMetadata()
                            .build())
                    .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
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
