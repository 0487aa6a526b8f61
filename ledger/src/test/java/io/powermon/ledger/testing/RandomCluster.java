package io.powermon.ledger.testing;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.ReceivedRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** Seeded pods with labels, requests and GPUs on three nodes, and a list of the energy that each used. */
public final class RandomCluster {
    public static final StoredLabels LABELS = new StoredLabels(List.of("team", "app"), List.of("rack"), 100);

    private static final List<String> NODES = List.of("n0", "n1", "n2");

    /** Every joule that was metered, with its shares of idle by CPU time. */
    public final List<Use> uses = new ArrayList<>();

    private final Random random;
    private final Map<String, List<String>> podsByNode = new HashMap<>();
    private long sequence;

    public record Use(Instant quarter, String node, String namespace, long joules) {}

    public RandomCluster(long seed) {
        random = new Random(seed);
    }

    /** Opens the ledger at {@code from}, and records each quarter hour. */
    public void run(LedgerRig ledger, Instant from, Duration length) {
        ledger.labels = LABELS;
        ledger.now = from;
        ledger.members(from, NODES.toArray(String[]::new));
        List<Observation> seen = new ArrayList<>();
        List<Ownership> owners = new ArrayList<>();
        Map<String, List<Period>> periods = new HashMap<>();
        for (Instant quarter = from; quarter.isBefore(from.plus(length)); quarter = quarter.plusSeconds(900)) {
            sequence++;
            seen.add(Seen.namespace(
                    any("ns"),
                    Map.of("team", any("team"), "app", Attribute.UNLABELLED),
                    quarter.plusSeconds(random.nextInt(900))));
            for (String node : NODES) {
                if (sequence == 1 || random.nextInt(20) == 0) {
                    seen.add(Seen.node(node, Map.of("rack", any("rack")), quarter));
                }
                changePods(node, quarter, seen, owners);
                periods.computeIfAbsent(node, name -> new ArrayList<>()).add(period(node, quarter));
            }
        }
        ledger.now = from.plus(length);
        ledger.observe(seen.toArray(Observation[]::new));
        ledger.change(sql -> Owners.note(sql, owners, ledger.now));
        ledger.ingest(NODES.stream()
                .map(node ->
                        new ReceivedRecord(node, false, EnergyRecordSpec.of("e", periods.get(node)), ClockOffset.NONE))
                .toArray(ReceivedRecord[]::new));
    }

    public long joules(Predicate<Use> wanted) {
        return uses.stream().filter(wanted).mapToLong(Use::joules).sum();
    }

    private String any(String prefix) {
        return prefix + random.nextInt(3);
    }

    /** One pod starts, changes or ends. */
    private void changePods(String node, Instant quarter, List<Observation> seen, List<Ownership> owners) {
        List<String> pods = podsByNode.computeIfAbsent(node, name -> new ArrayList<>());
        Instant time = quarter.plusSeconds(random.nextInt(900));
        if (pods.size() > 3 && random.nextBoolean()) {
            seen.add(Seen.podDeleted(pods.remove(0), time));
            return;
        }
        if (pods.size() < 5) {
            pods.add(any("ns") + "." + node + "-" + sequence);
            owners.add(Seen.ownerOf(pods.get(pods.size() - 1)));
        }
        Map<String, String> labels =
                Map.of("team", random.nextBoolean() ? any("team") : Attribute.UNLABELLED, "app", any("app"));
        seen.add(Seen.pod(pods.get(pods.size() - 1), node, labels, random.nextInt(4000), random.nextInt(4000), time));
    }

    private Period period(String node, Instant quarter) {
        List<PodShare> pods = new ArrayList<>();
        Map<String, GpuShare> holders = new HashMap<>();
        for (String uid : podsByNode.get(node)) {
            if (random.nextInt(4) > 0) {
                Ownership names = Seen.ownerOf(uid);
                PodShare pod =
                        Periods.pod(names.namespace(), names.name(), random.nextInt(200_000), random.nextInt(50_000));
                pods.add(pod);
                holders.put(
                        uid,
                        new GpuShare(
                                pod.share().activeJoules() / 3,
                                0,
                                pod.share().activeJoules() / 9,
                                random.nextInt(50) == 0));
                uses.add(new Use(quarter, node, names.namespace(), pod.share().joules()));
            }
        }
        var system = new Share(random.nextInt(9000), random.nextInt(9000));
        var unassigned = new Share(random.nextInt(100), random.nextInt(5000));
        uses.add(new Use(quarter, node, "(system)", system.joules()));
        uses.add(new Use(quarter, node, "(unassigned)", unassigned.joules()));
        var period = new Period(
                sequence,
                quarter.toString(),
                quarter.plusSeconds(900).toString(),
                900_000,
                node.equals("n0") ? "gpus" : "all",
                Scope.Node,
                false,
                null,
                false,
                system,
                unassigned,
                pods);
        var unheld = new GpuShare(unassigned.activeJoules(), unassigned.idleJoules(), 0, false);
        return node.equals("n0") ? Periods.withGpus(period, GpuCoverage.Complete, unheld, holders) : period;
    }

    /** A report for each grouping, idle policy and step. */
    public static List<String> everyQuery() {
        List<String> queries = new ArrayList<>();
        for (String by :
                List.of("namespace", "workload", "node", "monitor", "label:team", "label:app", "node-label:rack")) {
            for (String idle : List.of("apart", "shared", "reserved")) {
                for (String step : List.of("", "hour", "day", "month")) {
                    queries.add("by=%s&idle=%s&step=%s".formatted(by, idle, step));
                }
            }
        }
        return queries;
    }

    /** Lets two weeks with energy pass, after which the earlier quarter hours are gone. */
    public static void expireQuarters(LedgerRig ledger) {
        ledger.now = ledger.now.plus(Duration.ofDays(3));
        for (int day = 1; day <= 10; day++) {
            ledger.now = ledger.now.plus(Duration.ofDays(1));
            ledger.ingest(Periods.recordOf(
                    "later", Periods.quarter(day, Periods.quarterOf(ledger.now).minusSeconds(900))));
        }
        ledger.expire();
    }
}
