package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.api.Scope;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.EnumMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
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

    public record Rack(String name, String href, String power, boolean wide, List<Cell> cells) {}

    /** {@code shade} is a CSS class. */
    public record Cell(NodeRow node, String shade) {}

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

    static HeatMap of(List<NodeState> nodes, LiveData data) {
        Map<Scope, Scale> scales = new EnumMap<>(Scope.class);
        addScale(scales, nodes, Scope.Node, "Whole node", "w");
        addScale(scales, nodes, Scope.CpuAndMemory, "CPU and memory only", "c");
        List<Rack> racks = nodes.stream().collect(groupingBy(data::rackOf)).entrySet().stream()
                .sorted(comparing(rack -> inNumericOrder(rack.getKey())))
                .map(rack -> new Rack(
                        rack.getKey(),
                        Query.EMPTY.with("rack", rack.getKey()).href("nodes"),
                        power(rack.getValue()),
                        rack.getValue().size() > NARROW_RACK_NODES,
                        rack.getValue().stream()
                                .map(node -> cell(
                                        node,
                                        data,
                                        scales.get(node.readingState().scope())))
                                .toList()))
                .toList();
        return new HeatMap(data.rackLabel(), nodes.size() <= ROOMY_NODES, racks, List.copyOf(scales.values()));
    }

    private static void addScale(
            Map<Scope, Scale> scales, List<NodeState> nodes, Scope scope, String title, String hue) {
        IntSummaryStatistics watts = nodes.stream()
                .filter(node -> node.readingState().scope() == scope)
                .mapToInt(NodeState::watts)
                .summaryStatistics();
        if (watts.getCount() > 0) {
            scales.put(scope, new Scale(title, hue, watts.getMin(), watts.getMax()));
        }
    }

    /** Puts r2 before r10. */
    private static String inNumericOrder(String name) {
        return DIGITS.matcher(name)
                .replaceAll(digits -> "0".repeat(Math.max(0, 12 - digits.group().length())) + digits.group());
    }

    private static String power(List<NodeState> rack) {
        long watts = rack.stream().mapToLong(NodeState::leastWatts).sum();
        return watts == 0 ? "" : Units.power(watts, !rack.stream().allMatch(NodeState::hasReliableWholeNodeReading));
    }

    private static Cell cell(NodeState node, LiveData data, @Nullable Scale scale) {
        return new Cell(NodeRow.of(node, data), scale == null ? "none" : scale.shadeOf(node.watts()));
    }
}
