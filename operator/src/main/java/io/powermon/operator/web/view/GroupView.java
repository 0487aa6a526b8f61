package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.RecentPeaksBuilder;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One group of a budget as it is now, with its peaks, its workloads, its incidents and its nodes.
 *
 * @param row null if there is no such group
 * @param notes on its budget
 * @param incidents those in its budget's status, or with a ledger only the last
 */
public record GroupView(
        @Nullable GroupRow row,
        List<Card> cards,
        String description,
        List<String> notes,
        GroupWorkloads workloads,
        List<IncidentRow> incidents,
        NodeList nodes) {
    public static GroupView of(LiveData data, Query query, boolean hasLedger) {
        Optional<BudgetGroup> found = BudgetGroup.find(data, query);
        List<NodeState> nodes = found.stream()
                .flatMap(group -> group.nodes().stream())
                .sorted(comparing(NodeState::hasReliableWholeNodeReading).thenComparingInt(node -> -node.watts()))
                .toList();
        NodeList list =
                NodeList.of(nodes, data, query.only("budget", "name", "page", "from", "through", "around"), "group");
        return found.map(group -> of(group, list, data, hasLedger))
                .orElseGet(() -> new GroupView(
                        null, List.of(), "", List.of(), GroupWorkloads.of(nodes, data.workloads()), List.of(), list));
    }

    private static GroupView of(BudgetGroup group, NodeList nodes, LiveData data, boolean hasLedger) {
        ZoneId zone = data.zone();
        Instant now = data.sync().time();
        Query address = new Query(
                Map.of("budget", group.budget(), "name", group.status().name()));
        GroupRow row = GroupRow.of(group);
        Group status = group.status();
        var recent = requireNonNullElse(
                status.recentPeaks(), RecentPeaksBuilder.builder().build());
        return new GroupView(
                row,
                List.of(
                        new Card(
                                "State",
                                row.pending().isEmpty() ? row.state() : row.state() + ", " + row.pending(),
                                row.reading() + (row.headroom().isEmpty() ? "" : "; " + row.headroom()),
                                row.tone()),
                        peak("Peak of the last day", recent.dayWatts(), recent.dayTime(), zone),
                        peak("Peak of the last week", recent.weekWatts(), recent.weekTime(), zone),
                        peak("Highest peak", status.peakWatts(), status.peakTime(), zone)),
                group.evaluation().isConfirmed(status)
                        ? BudgetMessages.describe(status, group.evaluation())
                        : "The operator has yet to hear from all of its nodes and PDUs",
                BudgetList.notesOn(group.evaluation()).toList(),
                GroupWorkloads.of(group.nodes(), data.workloads()),
                group.evaluation().incidents().stream()
                        .filter(incident -> incident.group().equals(status.name()))
                        .limit(hasLedger ? 1 : PowerBudgetStatus.MAX_INCIDENTS)
                        .map(incident -> IncidentRow.of(StoredIncident.of(incident, now), address, zone, now))
                        .toList(),
                nodes);
    }

    private static Card peak(String title, @Nullable Long watts, @Nullable String time, ZoneId zone) {
        return watts == null
                ? new Card(title, "None", "it has had no reading", "Unknown")
                : new Card(title, Units.power((double) watts), "on " + TimeFormats.minute(time, zone));
    }
}
