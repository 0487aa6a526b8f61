package io.powermon.operator.web.view;

import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/**
 * One incident in a list.
 *
 * @param href zooms to its peak
 * @param problem empty unless a larger pod may be missing
 */
public record IncidentRow(
        String state,
        String start,
        String length,
        String href,
        String peak,
        String peakTime,
        List<PodRow> pods,
        String problem) {

    /** {@code group} is the address of the group's page. */
    static IncidentRow of(StoredIncident stored, Query group, ZoneId zone, Instant now) {
        Incident incident = stored.incident();
        String length = Interval.inWords(stored.time().seconds());
        return new IncidentRow(
                incident.state().name(),
                TimeFormats.dateAndSecond(incident.startTime(), zone),
                incident.endTime() != null
                        ? "for " + length
                        : stored.goesOnAt(now)
                                ? "and still going on"
                                : "for at least " + length + "; its end was not seen",
                GroupHistoryView.zoomHref(group, incident.peakTime()),
                Units.power(incident.peakWatts(), incident.lowerBound()) + " of " + Units.power(incident.limitWatts()),
                TimeFormats.dateAndSecond(incident.peakTime(), zone),
                incident.topPods().stream().map(pod -> PodRow.of(pod, true)).toList(),
                incident.topPodsProblem() == null ? "" : Units.sentence(incident.topPodsProblem()));
    }
}
