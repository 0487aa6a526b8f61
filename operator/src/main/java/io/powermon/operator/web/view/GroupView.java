package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One group of a budget as it is now, with its peaks and its nodes.
 *
 * @param row null if there is no such group
 */
public record GroupView(@Nullable GroupRow row, List<Card> cards, String description, NodeList nodes) {
    public static GroupView of(LiveData data, Query query) {
        Optional<BudgetGroup> found = BudgetGroup.find(data, query);
        List<NodeState> nodes = found.stream()
                .flatMap(group -> group.nodes().stream())
                .sorted(comparing(NodeState::hasReliableWholeNodeReading).thenComparingInt(node -> -node.watts()))
                .toList();
        NodeList list = NodeList.of(nodes, data, query.only("budget", "name", "page", "from", "through"), "group");
        return found.map(group -> of(group, list, data.zone()))
                .orElseGet(() -> new GroupView(null, List.of(), "", list));
    }

    private static GroupView of(BudgetGroup group, NodeList nodes, ZoneId zone) {
        GroupRow row = GroupRow.of(group);
        Group status = group.status();
        var recent = requireNonNullElse(
                status.recentPeaks(), new PowerBudgetStatus.RecentPeaks(null, null, null, null, null));
        return new GroupView(
                row,
                List.of(
                        new Card(
                                "State",
                                row.state(),
                                row.reading() + (row.headroom().isEmpty() ? "" : "; " + row.headroom()),
                                row.state()),
                        peak("Peak of the last day", recent.dayWatts(), recent.dayTime(), zone),
                        peak("Peak of the last week", recent.weekWatts(), recent.weekTime(), zone),
                        peak("Highest peak", status.peakWatts(), status.peakTime(), zone)),
                group.evaluation().isConfirmed(status)
                        ? BudgetMessages.describe(status, group.evaluation())
                                + BudgetList.unlabelledNodes(group.evaluation())
                                        .map(note -> "; " + note)
                                        .orElse("")
                        : "The operator has yet to hear from all of its nodes and PDUs",
                nodes);
    }

    private static Card peak(String title, @Nullable Long watts, @Nullable String time, ZoneId zone) {
        return watts == null
                ? new Card(title, "None", "it has had no reading", "Unknown")
                : new Card(title, Units.power((double) watts), "on " + TimeFormats.minute(time, zone));
    }
}
