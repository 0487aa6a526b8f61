package io.powermon.e2e;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.IncidentBuilder;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Racks of 40 nodes with three days of energy, for the page. Nodes rest at 180 W, but n0002 at 300 W. n0001 is idle, and
 * a workload on n0004 leaves its GPU unused at 50 W. n0001 and n0002 learn their baselines only halfway.
 */
public record PageFleet(int size, String nameFormat) {
    static final String[] CHART_VALUES = {
        "writesPerSecond=400",
        "accounting.timeZone=Asia/Kolkata",
        "accounting.labels={team}",
        "page.modelLabel=model",
        "accounting.pricePerKwh=0.25"
    };
    static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");
    static final int RACK = 40;
    static final int QUARTERS = 3 * 96;
    static final int SHORT_JOBS = 60;

    private static final List<String> WORKLOADS = List.of(
            "climate/MPIJob/ocean-model",
            "genomics/Job/align-batch-7",
            "climate/CronJob/regrid",
            "web/Deployment/portal",
            "vision/PyTorchJob/segmenter",
            "storage/StatefulSet/objects");

    private String name(int node) {
        return nameFormat.formatted(node);
    }

    /** One node in every third rack has no whole-node reading. */
    public void start(ControlPlane kube, FakeAgents agents) {
        var random = new Random(1);
        IntStream.range(0, size)
                .parallel()
                .forEach(node -> kube.addNode(name(node), Map.of("rack", "r" + (node / RACK + 1), "model", "r650")));
        for (int node = 0; node < size; node++) {
            int watts = (int) (330 + 120 * Math.sin(Math.floorDiv(node, RACK) * 1.7 + 1)) + random.nextInt(-70, 70);
            agents.report(
                    name(node),
                    node % (3 * RACK) != 17
                            ? FakeAgents.measuring(watts, Scope.Node)
                                    + ", source: dcmi, sources: [{name: dcmi, state: Working, watts: %d}]"
                                            .formatted(watts)
                            : node / RACK % 9 == 0
                                    ? "state: Unmeasured, reason: 'the BMC did not answer within 6 s; reset it if this lasts'"
                                    : FakeAgents.measuring(watts / 4, Scope.CpuAndMemory) + ", source: rapl");
        }
        kube.applyMonitor("all", "{reportIntervalSeconds: 120}");
        kube.applyBudget("racks", "{perLabel: rack, limitWatts: 17500, holdSeconds: 0}");
    }

    /** How many have a whole-node reading. */
    public int measuredNodes() {
        return size - (size / RACK + 2) / 3;
    }

    /** Returns the joules. Past the second rack, one node that the cluster does not have stands for twenty. */
    long fill(Store store) {
        Instant start = Periods.quarterOf(Instant.now()).minus(EnergyRecordSpec.QUARTER.multipliedBy(QUARTERS));
        Map<String, Integer> weights = new TreeMap<>();
        IntStream.range(0, 2 * RACK).forEach(node -> weights.put(name(node), 1));
        IntStream.range(0, (size - 2 * RACK) / 20).forEach(node -> weights.put("twenty-" + node, 20));
        long joules = 0;
        try (var ledger = new LedgerRig(store.open(), ZONE, start)) {
            ledger.labels = new StoredLabels(List.of("team"), List.of(), 1000);
            noteOwners(ledger);
            ledger.members(start, weights.keySet().toArray(String[]::new));
            ledger.now = Instant.now();
            fillHistory(ledger, start);
            int number = 0;
            for (var node : weights.entrySet()) {
                List<Period> periods = periodsOf(number++, node.getValue(), start);
                ledger.ingest(
                        new ReceivedRecord(node.getKey(), false, EnergyRecordSpec.of("e", periods), ClockOffset.NONE));
                joules += periods.stream()
                        .flatMap(Period::shares)
                        .mapToLong(Share::joules)
                        .sum();
            }
        }
        return joules;
    }

    /** The first rack has an outage, a raised limit, and an overload on its second day. */
    private static void fillHistory(LedgerRig ledger, Instant start) {
        var rack = new GroupKey("racks", "r1");
        IntUnaryOperator watts = minute -> minute >= 2000 && minute < 2012
                ? 18_900
                : (int) (13_000 + 2000 * Math.sin(minute / 230.0) + 400 * Math.sin(minute / 7.0));
        ledger.addMinutes(rack, start, 900, 16_000, watts);
        ledger.addMinutes(
                rack,
                start.plusSeconds(60 * 1000),
                15 * QUARTERS - 1000,
                17_500,
                minute -> watts.applyAsInt(minute + 1000));
        Instant overload = start.plusSeconds(60 * 2000);
        ledger.addIncident(
                "racks",
                IncidentBuilder.builder()
                        .group("r1")
                        .state(PowerBudgetStatus.State.Over)
                        .startTime(overload.toString())
                        .peakTime(overload.toString())
                        .endTime(overload.plusSeconds(750).toString())
                        .peakWatts(18_910)
                        .limitWatts(17_500)
                        .topPods(List.of(new PowerBudgetStatus.TopPod(
                                "vision", "segmenter-worker-0", 3100, false, "n0004", "PyTorchJob/segmenter")))
                        .build());
    }

    private static void noteOwners(LedgerRig ledger) {
        for (int n = 0; n < WORKLOADS.size(); n++) {
            String[] names = WORKLOADS.get(n).split("/", 3);
            var noted = new Ownership(
                    names[0] + ".p" + n, names[0], "p", new Ownership.Controller("o" + n, names[1], names[2]));
            ledger.change(sql -> Owners.note(sql, List.of(noted), Instant.now()));
            ledger.observe(Seen.namespace(
                    names[0], Map.of("team", n % 3 == 2 || n == 0 ? "earth" : "life"), ledger.now));
        }
    }

    private static List<Period> periodsOf(int node, int weight, Instant start) {
        int workload = node % WORKLOADS.size();
        String namespace = WORKLOADS.get(workload).split("/", 2)[0];
        var random = new Random(node);
        List<Period> periods = new ArrayList<>();
        for (int quarter = 0; quarter < QUARTERS; quarter++) {
            double activeWatts = node == 1
                    ? 2
                    : 60
                            + (9 - workload)
                                    * 12
                                    * (1 + Math.sin(quarter / 15.0 + workload * 0.4) + random.nextDouble(0.4));
            long restingWatts = node == 2 ? 300 : 180;
            long unlearnedWatts = (node == 1 || node == 2) && quarter < QUARTERS / 2 ? restingWatts : 0;
            List<PodShare> pods = new ArrayList<>(List.of(Periods.pod(
                    namespace,
                    "p" + workload,
                    (long) (900 * (activeWatts + unlearnedWatts) * weight),
                    900 * (restingWatts - unlearnedWatts) * weight)));
            if (node == 3 && quarter == 0) {
                IntStream.range(0, SHORT_JOBS)
                        .forEach(job -> pods.add(Periods.pod("ci", "build-" + job, 100 + job, 0)));
            }
            Period period =
                    Periods.quarter(quarter + 1, start.plusSeconds(900L * quarter), pods.toArray(PodShare[]::new));
            periods.add(
                    node == 4
                            ? Periods.withGpus(
                                    period,
                                    GpuCoverage.Complete,
                                    GpuShare.NONE,
                                    Map.of(pods.get(0).uid(), new GpuShare(900 * 60, 0, 900 * 50, false)))
                            : period);
        }
        return periods;
    }
}
