package io.powermon.operator.web.view;

import io.powermon.api.Api;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.WattsDistribution;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The past of one budget's group: how much room it had, its chart, and its incidents.
 *
 * @param chart null if no watts are stored for the range
 * @param earlierHref empty unless it is zoomed, as are {@code laterHref} and {@code zoomOutHref}
 */
public record GroupHistoryView(
        String range,
        List<Card> cards,
        @Nullable GroupChart chart,
        List<String> caveats,
        List<IncidentRow> incidents,
        int incidentCount,
        String earlierHref,
        String laterHref,
        String zoomOutHref,
        String csvHref) {

    /** On each side of the time that it is zoomed to. */
    private static final Duration ZOOM = Duration.ofHours(1);

    private static final int LISTED_INCIDENTS = 50;

    /** The parameters of the history that a page's address asks for. */
    public static Map<String, List<String>> parameters(Query query, PickedRange days) throws BadRequest {
        Map<String, List<String>> parameters =
                days.parametersWith(Map.of("budget", query.get("budget"), "group", query.get("name")));
        if (!query.get("around").isEmpty()) {
            Instant around = aroundIn(query)
                    .orElseThrow(
                            () -> BadRequest.of("around", query.get("around"), "a time such as 2026-03-29T14:00:00Z"));
            parameters.put("from", List.of(around.minus(ZOOM).toString()));
            parameters.put("to", List.of(around.plus(ZOOM).toString()));
        }
        return parameters;
    }

    static String zoomHref(Query group, String time) {
        return group.with("around", time).href("group") + "#past";
    }

    private static Optional<Instant> aroundIn(Query query) {
        return Optional.of(query.get("around"))
                .filter(text -> text.matches("2\\d{3}-.*"))
                .flatMap(Api::instant)
                .map(time -> time.truncatedTo(ChronoUnit.MINUTES));
    }

    public static GroupHistoryView of(GroupHistory history, Query query) {
        Query group = query.only("budget", "name", "from", "through");
        Function<Duration, String> moved = by -> aroundIn(query)
                .map(around -> zoomHref(group, around.plus(by).toString()))
                .orElse("");
        return new GroupHistoryView(
                TimeFormats.range(history.range(), history.zone(), history.now()),
                history.summary().map(GroupHistoryView::cardsOf).orElse(List.of()),
                history.rows().isEmpty() ? null : GroupChart.of(history, group),
                history.notes().stream().map(Units::sentence).toList(),
                history.incidents().stream()
                        .limit(LISTED_INCIDENTS)
                        .map(incident -> IncidentRow.of(incident, group, history.zone(), history.now()))
                        .toList(),
                history.incidents().size(),
                moved.apply(ZOOM.negated()),
                moved.apply(ZOOM),
                aroundIn(query).isEmpty() ? "" : group.href("group") + "#past",
                new Query(Map.of(
                                        "budget", history.group().budget(),
                                        "from",
                                                Instant.ofEpochSecond(
                                                                history.range().starts())
                                                        .toString(),
                                        "to",
                                                Instant.ofEpochSecond(
                                                                history.range().ends())
                                                        .toString(),
                                        "format", "csv"))
                                .href("api/v1/history")
                        + "&group=" + history.group().name());
    }

    private static List<Card> cardsOf(WattsDistribution watts) {
        return List.of(
                card("Median", watts.medianWatts(), watts),
                card("95% of minutes within", watts.p95Watts(), watts),
                card("99% of minutes within", watts.p99Watts(), watts),
                card("Highest", watts.total().highestWatts(), watts));
    }

    private static Card card(String title, long watts, WattsDistribution all) {
        long headroom = all.headroomAt(watts);
        boolean lowerBound = all.total().isLowerBound();
        String room = headroom < 0
                ? (lowerBound ? "at least " : "") + Units.power((double) -headroom) + " over"
                : (lowerBound ? "at most " : "") + Units.power((double) headroom) + " left of";
        return new Card(
                title,
                Units.power(watts, lowerBound),
                room + " the limit of " + Units.power(all.total().limitWatts()),
                headroom < 0 ? "Over" : "");
    }
}
