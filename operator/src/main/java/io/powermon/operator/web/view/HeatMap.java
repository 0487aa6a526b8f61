package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.EnumMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Groups nodes by rack, and colours each by its watts. Each scope has its own colours and scale,
 * since their watts cannot be compared.
 *
 * @param roomy there are few enough nodes to print each one's name
 */
public record HeatMap(String label, boolean roomy, List<Rack> racks, List<Scale> scales) {
    private static final int SHADES = 6;
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final int ROOMY_NODES = 60;
    private static final int NARROW_RACK_NODES = 64;
    private static final List<String> USUAL_LABELS =
            List.of("rack", "topology.kubernetes.io/rack", "topology.kubernetes.io/zone");

    public record Rack(String name, String power, boolean wide, List<Cell> cells) {}

    /** {@code shade} is a CSS class. */
    public record Cell(String name, String reading, String shade) {}

    public record Scale(String title, String hue, int least, int most) {
        String shadeOf(int watts) {
            return hue
                    + (most == least
                            ? SHADES / 2
                            : Math.min(SHADES - 1, (long) SHADES * (watts - least) / (most - least)));
        }

        public List<String> shades() {
            return most == least
                    ? List.of(shadeOf(most))
                    : IntStream.range(0, SHADES).mapToObj(shade -> hue + shade).toList();
        }
    }

    static HeatMap of(List<NodeState> nodes, Optional<String> preferredLabel) {
        String label = preferredLabel
                .or(() -> USUAL_LABELS.stream()
                        .filter(usual ->
                                nodes.stream().anyMatch(node -> node.labels().containsKey(usual)))
                        .findFirst())
                .orElse("");
        Map<ReadingState, Scale> scales = new EnumMap<>(ReadingState.class);
        addScale(scales, nodes, ReadingState.WHOLE_NODE, "Whole node", "w");
        addScale(scales, nodes, ReadingState.CPU_AND_MEMORY, "CPU and memory only", "c");
        String unlabelled = label.isEmpty() ? "all nodes" : "no label";
        List<Rack> racks =
                nodes.stream()
                        .collect(groupingBy(node -> node.labels().getOrDefault(label, unlabelled)))
                        .entrySet()
                        .stream()
                        .sorted(comparing(rack -> inNumericOrder(rack.getKey())))
                        .map(rack -> new Rack(
                                rack.getKey(),
                                power(rack.getValue()),
                                rack.getValue().size() > NARROW_RACK_NODES,
                                rack.getValue().stream()
                                        .map(node -> cell(node, scales.get(node.readingState())))
                                        .toList()))
                        .toList();
        return new HeatMap(label, nodes.size() <= ROOMY_NODES, racks, List.copyOf(scales.values()));
    }

    private static void addScale(
            Map<ReadingState, Scale> scales, List<NodeState> nodes, ReadingState state, String title, String hue) {
        IntSummaryStatistics watts = nodes.stream()
                .filter(node -> node.readingState() == state)
                .mapToInt(NodeState::watts)
                .summaryStatistics();
        if (watts.getCount() > 0) {
            scales.put(state, new Scale(title, hue, watts.getMin(), watts.getMax()));
        }
    }

    /** Puts r2 before r10. */
    private static String inNumericOrder(String name) {
        return DIGITS.matcher(name)
                .replaceAll(digits -> "0".repeat(Math.max(0, 12 - digits.group().length())) + digits.group());
    }

    private static String power(List<NodeState> rack) {
        long watts = rack.stream().mapToLong(NodeState::leastWatts).sum();
        return watts == 0
                ? ""
                : (rack.stream().allMatch(NodeState::hasReliableWholeNodeReading) ? "" : "≥ ")
                        + Units.power((double) watts);
    }

    private static Cell cell(NodeState node, @Nullable Scale scale) {
        return scale == null
                ? new Cell(node.name(), node.readingState().name().toLowerCase(Locale.ROOT), "none")
                : new Cell(node.name(), node.watts() + " W", scale.shadeOf(node.watts()));
    }
}
