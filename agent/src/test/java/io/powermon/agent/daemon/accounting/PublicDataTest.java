package io.powermon.agent.daemon.accounting;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays recordings of real servers, which are not part of the project. It gives the figures in docs/reference/accuracy.md. */
class PublicDataTest {
    /** The trapezoid sum of the trace's own readings. */
    private static final double TRACE_JOULES = 1_593_019.5;

    private static final int TRACE_RESTING_WATTS = 171;

    /** Fair-CO2's authors take 38.3 W, and the setting is whole watts. */
    private static final Accounting PAIRS_SETTINGS = new Accounting(null, 38, null);

    @TempDir
    Path scratch;

    /** The trace's own interval, and the agent's default. */
    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    @EnabledIfSystemProperty(named = "traces.folder", matches = ".+", disabledReason = "needs -Dtraces.folder")
    void aRealServersTraceGivesItsEnergyAndBaselineAndNoFlag(int intervalSeconds) throws IOException {
        Path folder = Path.of(System.getProperty("traces.folder"));
        var bmc = new Series();
        var rapl = new Series();
        var cores = new Series();
        for (Row row : rowsOf(folder.resolve("nx12-platform.csv"))) {
            bmc.add(row.number("timestamp"), row.number("platform_power"));
            // Despite its name, it is in milliseconds per second: 29,000 with the 32 CPUs at full load.
            cores.add(row.number("timestamp"), row.number("bpf_cpu_time_us") / 1000);
        }
        for (Row row : rowsOf(folder.resolve("nx12-rapl.csv"))) {
            rapl.add(row.number("timestamp"), row.number("package_power") + row.number("dram_power"));
        }
        var node = new ReplayedNode(scratch, 32, bmc, rapl, Map.of("load", cores));

        List<Period> periods = node.replay(bmc.start(), bmc.end(), intervalSeconds, Accounting.DEFAULTS);

        double joules = (double) periods.stream()
                .flatMap(Period::shares)
                .mapToLong(Share::joules)
                .sum();
        System.out.printf(
                Locale.ROOT,
                "every %d s: %.0f J (%+.3f%%), %s%n",
                intervalSeconds,
                joules,
                100 * (joules / TRACE_JOULES - 1),
                node.attributor.baseline());
        assertThat(joules).isCloseTo(TRACE_JOULES, withinPercentage(0.5));
        assertThat(node.snapshots).allSatisfy(snapshot -> {
            assertThat(snapshot.reported().source()).isEqualTo("dcmi");
            assertThat(snapshot.sources()).flatMap(source -> source.flags()).isEmpty();
        });
        assertThat(node.attributor.problem()).isNull();
        assertThat(node.attributor.baseline().watts()).isCloseTo(TRACE_RESTING_WATTS, withinPercentage(3));
    }

    @Test
    @EnabledIfSystemProperty(named = "pairs.folder", matches = ".+", disabledReason = "needs -Dpairs.folder")
    void theSplitOfRealPairsLiesAsFarFromTheReferencesAsPublished() throws IOException {
        Map<String, Double> alone = new HashMap<>();
        List<Map<String, Double>> pairs = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("pairs.folder")))) {
            // A folder is named A, or A_B. The data cannot tell the two of A_A apart.
            for (Path run : files.filter(Files::isDirectory).toList()) {
                String[] workloads = run.getFileName().toString().split("_", 2);
                if (workloads.length == 1) {
                    alone.putAll(activeWattsByWorkload(run));
                } else if (!workloads[0].equals(workloads[1])) {
                    pairs.add(activeWattsByWorkload(run));
                }
            }
        }

        List<Double> fromShapley = new ArrayList<>();
        List<Double> fromProportional = new ArrayList<>();
        List<Double> togetherOfAlone = new ArrayList<>();
        for (Map<String, Double> pair : pairs) {
            double together = pair.values().stream().mapToDouble(watts -> watts).sum();
            double bothAlone = pair.keySet().stream().mapToDouble(alone::get).sum();
            togetherOfAlone.add(together / bothAlone);
            pair.forEach((workload, watts) -> {
                double own = alone.get(workload);
                double shapley = (own + together - (bothAlone - own)) / 2;
                double proportional = together * own / bothAlone;
                fromShapley.add(Math.abs(watts - shapley) / together);
                fromProportional.add(Math.abs(watts - proportional) / proportional);
            });
        }

        assertThat(pairs).hasSize(105);
        assertThat(List.of(
                        summary("from the Shapley share", fromShapley),
                        summary("from the proportional share", fromProportional),
                        summary("together, of the sum alone", togetherOfAlone)))
                .containsExactly(
                        "from the Shapley share: median 5.0%, 90th percentile 11.2%, largest 23.3%",
                        "from the proportional share: median 10.8%, 90th percentile 35.9%, largest 57.0%",
                        "together, of the sum alone: median 57.9%, 90th percentile 73.6%, largest 83.0%");
    }

    /** Over the time in which all its workloads ran. */
    private Map<String, Double> activeWattsByWorkload(Path run) throws IOException {
        var rapl = new Series();
        for (Row row : rowsOf(run.resolve("pcm_processed.csv"))) {
            rapl.addAmount(
                    row.time("Datetime"), row.number("Proc Energy (Joules)") + row.number("DRAM Energy (Joules)"));
        }
        List<Row> workloads = rowsOf(run.resolve("workload_data.csv"));
        Map<String, Series> cores = new HashMap<>();
        workloads.forEach(row -> cores.put(row.text("workload"), new Series()));
        for (Row row : rowsOf(run.resolve("docker_processed.csv"))) {
            // The time was noted before `docker stats`, which takes 2 s.
            cores.getOrDefault(row.text("workload"), new Series())
                    .add(row.time("time") + 2, row.number("cpu (%)") / 100);
        }
        double from = Double.NEGATIVE_INFINITY;
        double until = rapl.end();
        for (Row row : workloads) {
            from = Math.max(from, row.time("start"));
            until = Math.min(
                    until,
                    Math.min(row.time("end"), cores.get(row.text("workload")).end()));
        }

        List<Period> periods = new ReplayedNode(scratch.resolve(run.getFileName()), 96, null, rapl, cores)
                .replay(from, until, 5, PAIRS_SETTINGS);

        double seconds = periods.stream().mapToDouble(Period::measuredMillis).sum() / 1000;
        Map<String, Double> watts = periods.stream()
                .flatMap(period -> period.pods().stream())
                .collect(groupingBy(
                        PodShare::name, summingDouble(pod -> pod.share().activeJoules() / seconds)));
        assertThat(watts.values().stream().mapToDouble(each -> each).sum())
                .as("the active power of %s, against its authors' figure", run)
                .isCloseTo(workloads.get(0).number("total dynamic power (W)"), withinPercentage(2));
        return watts;
    }

    /** Percentiles go by the nearest rank. */
    private static String summary(String name, List<Double> shares) {
        double[] percent =
                shares.stream().mapToDouble(share -> 100 * share).sorted().toArray();
        String line = String.format(
                Locale.ROOT,
                "%s: median %.1f%%, 90th percentile %.1f%%, largest %.1f%%",
                name,
                percent[(int) Math.ceil(0.5 * percent.length) - 1],
                percent[(int) Math.ceil(0.9 * percent.length) - 1],
                percent[percent.length - 1]);
        System.out.println(line);
        return line;
    }

    /** These files quote only times that end with a line break. */
    private static List<Row> rowsOf(Path csv) throws IOException {
        List<List<String>> lines = Files.readString(csv)
                .replace("\n\",", ",")
                .replace("\"", "")
                .lines()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        return lines.stream().skip(1).map(cells -> new Row(lines.get(0), cells)).toList();
    }

    private record Row(List<String> header, List<String> cells) {
        String text(String column) {
            return cells.get(header.indexOf(column));
        }

        double number(String column) {
            return Double.parseDouble(text(column));
        }

        double time(String column) {
            var time = LocalDateTime.parse(text(column).replace(' ', 'T'));
            return time.toInstant(ZoneOffset.UTC).toEpochMilli() / 1e3;
        }
    }
}
