package io.powermon.operator.web.view;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.query.Grouping;
import io.powermon.ledger.query.IdleBaselines;
import io.powermon.ledger.query.LargestRows;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRow;
import io.powermon.ledger.query.UnusedGpus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** The energy of a range that did no work: idle nodes, GPUs that were held but unused, and nodes that draw too much at rest. */
public record WasteView(String range, List<Table> tables, boolean hasCost) {
    private static final int LISTED = 20;
    private static final double IDLE_BELOW_ACTIVE_SHARE = 0.1;
    private static final double OUTLIER_FACTOR = 1.25;
    /** Every job leaves its GPU unused for a moment. */
    private static final double LEAST_UNUSED_SHARE = 0.1;

    private static final int FEWEST_PEERS = 3;

    /** {@code summary} counts all findings, and {@code rows} has the largest. */
    public record Table(String id, String title, String method, String summary, List<Finding> rows) {}

    public record Finding(GroupName name, String evidence, String energy, String cost) {}

    /** {@code share} is the part of the row's energy that was wasted. */
    private record Wasted(ReportRow row, String evidence, double share) {
        long joules() {
            return Math.round(share * row.energy().joules());
        }
    }

    /** A reading of CPU and memory cannot be compared with one of the whole node. */
    private record Peers(String model, EnergyScope scope) {}

    /** A node whose idle baseline is known. */
    private record Node(ReportRow row, double restingWatts) {
        double seconds() {
            return row.energy().measuredMillis() / 1e3;
        }

        /** Energy from before its baseline was learned is stored as active, so this goes by the baseline too. */
        double activeShare() {
            double idle = Math.max(
                    (double) row.energy().idleJoules(),
                    restingWatts * seconds() + row.gpu().idleJoules());
            return Math.max(0, 1 - idle / row.energy().joules());
        }

        String activity() {
            String stored = Units.percent(
                    (double) row.energy().activeJoules() / row.energy().joules());
            return stored.equals(Units.percent(activeShare()))
                    ? stored + " active"
                    : "%s above its present baseline. Its own view has %s as active, since its baseline was lower or unknown before"
                            .formatted(Units.percent(activeShare()), stored);
        }
    }

    /** The report is by node. Without energy there are no tables. */
    public static WasteView of(
            Report report, PickedRange picked, String modelLabel, Function<String, Optional<String>> modelOf) {
        Query range = picked.addTo(Query.EMPTY);
        Map<String, Double> baselines = IdleBaselines.atEndOf(report.ledger(), report.range());
        List<ReportRow> rows = new ArrayList<>();
        report.energyRows(rows::add);
        List<Node> nodes = rows.stream()
                .flatMap(row ->
                        Stream.ofNullable(baselines.get(row.names().get(0))).map(watts -> new Node(row, watts)))
                .toList();
        return new WasteView(
                TimeFormats.range(report),
                rows.stream().allMatch(row -> row.energy().joules() == 0)
                        ? List.of()
                        : List.of(
                                idleNodes(report, nodes, rows.size(), range),
                                unusedGpus(report, range),
                                outliers(report, nodes, range, modelLabel, modelOf)),
                report.hasCost());
    }

    private static Table idleNodes(Report report, List<Node> nodes, int allNodes, Query range) {
        return table(
                report,
                range,
                "idle-nodes",
                "Nodes that sat idle",
                "Under a tenth of their energy in the whole range was above their idle baseline. %s of %s could be judged: that takes a baseline and a reading at the end of the range."
                        .formatted(Units.count(nodes.size()), Units.count(allNodes, "node")),
                nodes.size(),
                nodes.stream()
                        .filter(node -> node.activeShare() < IDLE_BELOW_ACTIVE_SHARE)
                        .map(node -> new Wasted(node.row, node.activity(), 1))
                        .toList());
    }

    private static Table unusedGpus(Report report, Query range) {
        var largest = new LargestRows(LISTED);
        var unused = new UnusedGpus(report);
        var holders = new AtomicInteger();
        unused.rows(row -> {
            holders.incrementAndGet();
            if (unusedShare(row) >= LEAST_UNUSED_SHARE) {
                largest.add(row);
            }
        });
        return new Table(
                "unused-gpus",
                "GPUs held but unused",
                "What a workload's GPUs drew while their utilisation stayed at 0, if that was a tenth of their energy or more. Intel's cards and GPUs in MIG mode give no utilisation, and are left out.",
                summary(holders.get(), largest.count(), "workload", largest.joules()),
                unused.completed(largest.rows()).stream()
                        .map(row -> finding(
                                report,
                                Attribute.WORKLOAD,
                                range,
                                new Wasted(row, evidenceOf(row, unused.hoursOf(row)), 1)))
                        .toList());
    }

    private static double unusedShare(ReportRow row) {
        return (double) row.energy().joules()
                / Math.max(row.energy().joules(), row.gpu().joules());
    }

    private static String evidenceOf(ReportRow row, long hours) {
        return Units.percent(unusedShare(row)) + " of its GPUs' energy"
                + (hours == 0 ? "" : ", over at most " + Units.count(hours, "hour"));
    }

    private static Table outliers(
            Report report,
            List<Node> nodes,
            Query range,
            String modelLabel,
            Function<String, Optional<String>> modelOf) {
        Map<Peers, List<Node>> byPeers = new HashMap<>();
        for (Node node : nodes) {
            EnergyScope scope = node.row.energy().scope();
            if (scope != null && scope != EnergyScope.Mixed) {
                modelOf.apply(node.row.names().get(0))
                        .ifPresent(model -> byPeers.computeIfAbsent(new Peers(model, scope), any -> new ArrayList<>())
                                .add(node));
            }
        }
        byPeers.values().removeIf(peers -> peers.size() < FEWEST_PEERS);
        return table(
                report,
                range,
                "outliers",
                "Nodes that draw more than their model at rest",
                "The energy by which their idle baseline exceeds their model's median, if that is by over a quarter, at the node's mean price. %s could be compared: that takes a baseline, and %d nodes with the same label %s (the chart's page.modelLabel). A baseline that is set, and not learned, shows no difference."
                        .formatted(
                                Units.count(
                                        byPeers.values().stream()
                                                .mapToLong(List::size)
                                                .sum(),
                                        "node"),
                                FEWEST_PEERS,
                                modelLabel),
                byPeers.size(),
                byPeers.entrySet().stream()
                        .flatMap(peers -> outliersAmong(peers.getValue(), peers.getKey().model))
                        .toList());
    }

    private static Stream<Wasted> outliersAmong(List<Node> peers, String model) {
        double[] sorted =
                peers.stream().mapToDouble(Node::restingWatts).sorted().toArray();
        double median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        return peers.stream()
                .filter(node -> node.restingWatts > OUTLIER_FACTOR * median)
                .map(node -> new Wasted(
                        node.row,
                        "%s at rest, against %s for %s"
                                .formatted(Units.power(node.restingWatts), Units.power(median), model),
                        Math.min(
                                1,
                                (node.restingWatts - median)
                                        * node.seconds()
                                        / node.row.energy().joules())));
    }

    private static Finding finding(Report report, Attribute by, Query range, Wasted wasted) {
        return new Finding(
                GroupName.of(Grouping.of(by), wasted.row.names(), range),
                Stream.concat(Stream.of(wasted.evidence), EnergyRow.caveatsOf(wasted.row).stream())
                        .collect(joining("; ")),
                Units.energy(wasted.joules()),
                EnergyRow.costOf(report, wasted.row, wasted.share));
    }

    private static Table table(
            Report report, Query range, String id, String title, String method, int judged, List<Wasted> nodes) {
        List<Wasted> listed = nodes.stream()
                .sorted(comparingLong(Wasted::joules).reversed())
                .limit(LISTED)
                .toList();
        Iterator<ReportRow> priced =
                report.completed(listed.stream().map(Wasted::row).toList()).iterator();
        return new Table(
                id,
                title,
                method,
                summary(
                        judged,
                        nodes.size(),
                        "node",
                        nodes.stream().mapToLong(Wasted::joules).sum()),
                listed.stream()
                        .map(node -> finding(
                                report, Attribute.NODE, range, new Wasted(priced.next(), node.evidence, node.share)))
                        .toList());
    }

    private static String summary(int judged, int count, String noun, long joules) {
        return count == 0
                ? judged == 0 ? "nothing could be compared" : "none found"
                : Units.energy(joules) + " by " + Units.count(count, noun)
                        + (count > LISTED ? "; these are the largest " + LISTED : "");
    }
}
