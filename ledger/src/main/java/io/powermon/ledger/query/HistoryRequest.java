package io.powermon.ledger.query;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parameters of a group's history, parsed and checked. The range includes {@code from} and not {@code to}. */
public record HistoryRequest(
        GroupKey group, Instant from, Instant to, @Nullable Step step, ReportRequest.Format format) {

    public static final List<String> PARAMETERS = List.of("budget", "group", "from", "to", "step", "format");

    private static final Duration DEFAULT_RANGE = Duration.ofDays(7);

    public enum Step {
        minute,
        hour,
        day,
        all
    }

    public static HistoryRequest parse(Map<String, List<String>> query, ZoneId zone, Instant now) throws BadRequest {
        var given = new Parameters(query, PARAMETERS, Set.of());
        String budget = given.get("budget")
                .orElseThrow(() -> new BadRequest("budget", "name a PowerBudget, as in budget=racks"));
        // A label's value can be empty.
        String group = given.get("group").orElse(query.containsKey("group") ? "" : PowerBudgetStatus.ONLY_GROUP);
        Instant to = given.time("to", zone).orElse(now);
        Instant from = given.time("from", zone).orElse(to.minus(DEFAULT_RANGE));
        Parameters.requireOrder(from, to, zone);
        return new HistoryRequest(
                new GroupKey(Names.storable(budget), Names.storable(group)),
                from,
                to,
                given.get("step").isPresent() ? given.choice("step", Step.hour) : null,
                given.choice(
                        "format",
                        ReportRequest.Format.json,
                        List.of(ReportRequest.Format.json, ReportRequest.Format.csv)));
    }
}
