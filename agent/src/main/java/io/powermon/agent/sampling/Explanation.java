package io.powermon.agent.sampling;

import static java.util.Comparator.comparingInt;

import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.energy.Component;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Gives a snapshot's reasons in words, for the status. */
public final class Explanation {
    /** Trouble says more than absence. */
    private static final List<SourceState> MOST_TELLING = List.of(
            SourceState.Failing,
            SourceState.Busy,
            SourceState.Denied,
            SourceState.Starting,
            SourceState.Unsupported,
            SourceState.Absent,
            SourceState.Disabled);

    private Explanation() {}

    /** Where the number comes from and, unless it covers the node, why there is no better one. */
    public static String of(Snapshot snapshot) {
        MeasuredPower power = snapshot.reported();
        List<SourceReport> sources = snapshot.sources();
        if (power == null) {
            return "no source works; " + mostTelling(sources);
        }
        int used = sources.stream().map(SourceReport::name).toList().indexOf(power.source());
        return power.component() == Component.Node
                ? sources.get(used).explanation()
                : "CPU and memory only; " + mostTelling(sources.subList(0, used));
    }

    private static String mostTelling(List<SourceReport> sources) {
        return sources.stream()
                .filter(source -> source.state() != SourceState.Standby)
                .min(comparingInt(source -> MOST_TELLING.indexOf(source.state())))
                .map(source -> source.name() + ": " + whyUnused(source))
                .orElse("no source is enabled");
    }

    private static String whyUnused(SourceReport source) {
        for (Flag below : List.of(Flag.BelowGpus, Flag.BelowRapl)) {
            if (source.flags().contains(below)) {
                return below.explanation();
            }
        }
        return source.state() == SourceState.Working
                ? "works again, and is used once it has stayed so"
                : source.reason();
    }

    /** Each source's explanation. The sources that share a BMC share its faults, and only the first spells them out. */
    public static List<String> withoutRepeats(List<SourceReport> sources) {
        Map<String, String> firstWith = new HashMap<>();
        return sources.stream()
                .map(source -> {
                    String first = firstWith.putIfAbsent(source.explanation(), source.name());
                    return first == null || source.state() == SourceState.Standby
                            ? source.explanation()
                            : "as for " + first;
                })
                .toList();
    }

    /** Each GPU's reason. All of them often have the same long one, which only the first of a run spells out. */
    public static List<String> ofGpus(List<GpuReport> gpus) {
        String same = "as above";
        return IntStream.range(0, gpus.size())
                .mapToObj(i -> {
                    String reason = gpus.get(i).reason();
                    return i > 0
                                    && reason.length() > same.length()
                                    && reason.equals(gpus.get(i - 1).reason())
                            ? same
                            : reason;
                })
                .toList();
    }
}
