package io.powermon.e2e.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.ingest.Spans;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Nodes with 30 pods each, in 200 namespaces. Three labels are stored: 50 teams and 400 projects that go with the
 * namespaces, and three tiers across them.
 *
 * @param podsAreJobs whether each pod is a Job's. Otherwise ten at a time are one StatefulSet's
 */
record LabelledFleet(int nodes, boolean podsAreJobs) {
    static final int PODS = 30;
    static final int NAMESPACES = 200;
    static final String CHART_VALUES = "accounting.labels={team,project,tier},accounting.nodeLabels={rack}";

    private static final Share SHARE = new Share(6000, 4000);
    /** Of the pods on one node in ten. */
    private static final Share SHARE_AT_REST = new Share(100, SHARE.joules() - 100);

    long joulesPerQuarter() {
        return nodes * (PODS * SHARE.joules() + 30);
    }

    int workloads() {
        return nodes * PODS / (podsAreJobs ? 1 : 10);
    }

    /** Tells the ledger of all nodes and pods, as the operator's watches would have at its present time. */
    void start(LedgerRig ledger) {
        ledger.labels = new StoredLabels(List.of("team", "project", "tier"), List.of("rack"), 1000);
        ledger.members(
                ledger.now,
                IntStream.range(0, nodes).mapToObj(node -> "n" + node).toArray(String[]::new));
        for (int node = 0; node < nodes; node++) {
            List<Observation> seen =
                    new ArrayList<>(List.of(Seen.node("n" + node, Map.of("rack", "r" + node / 20), ledger.now)));
            List<Ownership> owners = new ArrayList<>();
            for (int pod = 0; pod < PODS; pod++) {
                int workload = workloadOf(node, pod);
                owners.add(podOf(node, pod));
                seen.add(Seen.pod(
                        podOf(node, pod).uid(),
                        "n" + node,
                        Map.of(
                                "team",
                                "team-" + workload % 50,
                                "project",
                                "project-" + workload % 400,
                                "tier",
                                "tier-" + workload % 3),
                        100 + 10L * pod,
                        100,
                        ledger.now));
            }
            ledger.change(sql -> {
                Owners.note(sql, owners, ledger.now);
                Spans.note(sql, seen);
            });
        }
    }

    /** Ingests the quarter hour that starts at the ledger's present time, and moves that time on to its end. */
    void deliverQuarter(LedgerRig ledger, long sequence) {
        Instant starts = ledger.now;
        ledger.now = starts.plus(EnergyRecordSpec.QUARTER);
        for (int first = 0; first < nodes; first += 100) {
            ledger.ingest(IntStream.range(first, Math.min(nodes, first + 100))
                    .mapToObj(node -> recordOf(node, sequence, starts))
                    .toArray(ReceivedRecord[]::new));
        }
    }

    ReceivedRecord recordOf(int node, long sequence, Instant starts) {
        return Periods.recordOf(
                "n" + node,
                Periods.quarter(
                        sequence,
                        starts,
                        IntStream.range(0, PODS)
                                .mapToObj(pod -> podOf(node, pod))
                                .map(pod -> new PodShare(
                                        pod.uid(),
                                        pod.namespace(),
                                        pod.name(),
                                        node % 10 == 0 ? SHARE_AT_REST : SHARE,
                                        false,
                                        podsAreJobs))
                                .toArray(PodShare[]::new)));
    }

    private int workloadOf(int node, int pod) {
        return (node * PODS + pod) % workloads();
    }

    String nameOfWorkload(int workload) {
        return "simulation-" + uid("name", workload).substring(0, 13);
    }

    private Ownership podOf(int node, int pod) {
        int workload = workloadOf(node, pod);
        String name = nameOfWorkload(workload);
        return new Ownership(
                uid("pod", node * PODS + pod),
                "ns-" + workload % NAMESPACES,
                name + "-x7k2p",
                new Ownership.Controller(uid("workload", workload), podsAreJobs ? "Job" : "StatefulSet", name));
    }

    /** In no order, as real ones are. */
    private static String uid(String kind, int number) {
        return UUID.nameUUIDFromBytes((kind + number).getBytes(UTF_8)).toString();
    }
}
