package io.powermon.operator.accounting.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.Observation;
import io.powermon.operator.controller.node.model.Fixtures;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObservationsTest {
    private static final StoredLabels KEYS = new StoredLabels(List.of("team", "app", "flag"), List.of("rack"), 10);
    private static final Instant NOW = Instant.ofEpochSecond(1000);

    private final PodDeletions deletions = new PodDeletions();

    private Optional<Observation> observe(String fields) {
        return Observations.of(
                Fixtures.parse(
                        "{metadata: {uid: u, creationTimestamp: '1970-01-01T00:01:00Z', labels: {team: a, flag: '', other: x}}, "
                                + fields + "}",
                        Pod.class),
                KEYS,
                deletions,
                NOW);
    }

    /** cpu(N) stands for a request of N, and SIDECAR for an init container's policy. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0    | containers: [{name: a}] |
            1300 | containers: [{name: a, cpu(300m)}, {name: b, cpu(1)}] |
            2000 | initContainers: [{name: i, cpu(2)}, {name: j, cpu(1)}], containers: [{name: a, cpu(300m)}] |
            800  | initContainers: [{name: s, SIDECAR, cpu(500m)}], containers: [{name: a, cpu(300m)}] |
            1500 | initContainers: [{name: s, SIDECAR, cpu(500m)}, {name: i, cpu(1)}], containers: [{name: a, cpu(300m)}] |
            1000 | initContainers: [{name: i, cpu(1)}, {name: s, SIDECAR, cpu(500m)}], containers: [{name: a, cpu(300m)}] |
            550  | overhead: {cpu: 250m}, containers: [{name: a, cpu(300m)}] |
            4250 | cpu(4), overhead: {cpu: 250m}, containers: [{name: a, cpu(300m)}] |
            2000 | containers: [{name: a, cpu(1)}] | containerStatuses: [{name: a, cpu(2)}]
            3000 | containers: [{name: a, cpu(3)}] | containerStatuses: [{name: a, cpu(2)}]
            2000 | containers: [{name: a, cpu(99)}] | containerStatuses: [{name: a, cpu(2)}], resize: Infeasible
            2000 | containers: [{name: a, cpu(99)}] | containerStatuses: [{name: a, cpu(2)}], conditions: [{type: PodResizePending, reason: Infeasible}]
            """)
    void aPodHoldsWhatTheSchedulerCounts(long millicores, String spec, String status) {
        String fields = "spec: {nodeName: n1, %s}, status: {%s}"
                .formatted(spec, status == null ? "" : status)
                .replaceAll("cpu\\((\\w+)\\)", "resources: {requests: {cpu: '$1'}}")
                .replace("SIDECAR", "restartPolicy: Always");
        assertThat(observe(fields).orElseThrow().state().millicores()).isEqualTo(millicores);
    }

    @Test
    void aPodHoldsItsRequestsFromItsBindingToItsLastContainersEnd() {
        assertThat(observe("spec: {}")).isEmpty();
        assertThat(observe("""
                        spec: {nodeName: n1, containers: [{name: a, resources: {requests: {memory: 1Ki}}}]},
                        status: {phase: Succeeded, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '1970-01-01T00:02:00Z'}],
                          containerStatuses: [{name: a, state: {terminated: {finishedAt: '1970-01-01T00:05:00Z'}}}]}"""))
                .contains(new Observation(
                        "pod/u",
                        new Span.State("n1", Map.of("team", "a", "app", "(unlabelled)", "flag", "(empty)"), 0, 1024, 0),
                        120,
                        300,
                        1000));
        assertThat(observe("spec: {nodeName: n1}, status: {phase: Failed, reason: OutOfcpu}")
                        .orElseThrow())
                .extracting(Observation::began, Observation::ended)
                .containsExactly(60L, 60L);
    }

    /** Of a pod that was created at second 60, and is seen at 1000. A null grace period means that it is not deleted. */
    private long endOf(Long graceSeconds, long deletionSecond, String status) {
        String deletion = graceSeconds == null
                ? ""
                : ", deletionGracePeriodSeconds: %d, deletionTimestamp: '%s'"
                        .formatted(graceSeconds, Instant.ofEpochSecond(deletionSecond));
        Pod pod = Fixtures.parse(
                "{metadata: {uid: u, creationTimestamp: '1970-01-01T00:01:00Z'%s}, spec: {nodeName: n1}, status: {%s}}"
                        .formatted(deletion, status),
                Pod.class);
        return Observations.of(pod, KEYS, deletions, NOW).orElseThrow().ended();
    }

    @ParameterizedTest
    @CsvSource({"300, 300", "1200, 1000"})
    void aPodThatIsDeletedByForceEndsThenThoughItIsSeenLater(long deleted, long ended) {
        assertThat(endOf(0L, deleted, "phase: Running")).isEqualTo(ended);
    }

    /** It is deleted at second 300 with 600 s of grace, and by force at 500. Kubernetes 1.30 dates that to 300. */
    @ParameterizedTest
    @CsvSource({"500, 500", "300, 1000"})
    void aPodRunsOnThroughItsGracePeriod(long forced, long ended) {
        assertThat(endOf(600L, 900, "phase: Running")).isEqualTo(Span.OPEN);
        assertThat(endOf(0L, forced, "phase: Running")).isEqualTo(ended);
    }

    @Test
    void aGracePeriodMayBeOfAnyLength() {
        assertThat(endOf(Long.MAX_VALUE, 900, "phase: Running")).isEqualTo(Span.OPEN);
    }

    /** Its init container ended at second 120. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            240  | 240 | terminated: {finishedAt: '1970-01-01T00:04:00Z'}
            120  | 120 | waiting: {reason: PodInitializing}
            1000 | 300 | running: {}
            1000 | 300 | terminated: {reason: ContainerStatusUnknown}
            """)
    void aFailedPodWhoseContainerHasNoEndLastsUntilItIsSeenOrDeleted(long ended, long endedIfDeleted, String state) {
        String status = """
                phase: Failed, containerStatuses: [{state: {%s}}],
                initContainerStatuses: [{state: {terminated: {finishedAt: '1970-01-01T00:02:00Z'}}}]""".formatted(state);

        assertThat(endOf(null, 0, status)).isEqualTo(ended);
        assertThat(endOf(0L, 300, status)).isEqualTo(endedIfDeleted);
    }

    @Test
    void aNodeHasWhatItCanAllocate() {
        Node node = Fixtures.parse(
                "{metadata: {name: n1, labels: {rack: '7'}}, status: {capacity: {cpu: '8'}, allocatable: {cpu: 7500m, memory: 1Mi, nvidia.com/gpu: '3', nvidia.com/mig-1g.5gb: '7', nvidia.com/gpumem: '900'}}}",
                Node.class);
        assertThat(Observations.of(node, KEYS, deletions, NOW).orElseThrow().state())
                .isEqualTo(new Span.State("n1", Map.of("rack", "7"), 7500, 1 << 20, 10));
    }

    @Test
    void aPodHasItsGpus() {
        Pod pod = Fixtures.parse(
                "{metadata: {uid: a}, spec: {nodeName: n1, containers: [{name: a, resources: {requests: {amd.com/gpu: '2'}}}]}}",
                Pod.class);
        assertThat(Observations.of(pod, KEYS, deletions, NOW)
                        .orElseThrow()
                        .state()
                        .gpus())
                .isEqualTo(2);
    }
}
