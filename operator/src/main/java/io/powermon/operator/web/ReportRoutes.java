package io.powermon.operator.web;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.export.HistoryWriter;
import io.powermon.ledger.export.ReportWriter;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.web.LedgerQueries.LedgerRequest;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.Query;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;

/** Serves reports and groups' histories from the API's parameters, and a report as a CSV file from a form of the page. */
@Singleton
class ReportRoutes {
    private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HHmm");

    private final Ledger ledger;
    private final LedgerQueries queries;

    ReportRoutes(Ledger ledger, LedgerQueries queries) {
        this.ledger = ledger;
        this.queries = queries;
    }

    void report(RoutingContext request) {
        queries.serveApi(request, this::write);
    }

    void history(RoutingContext request) {
        queries.serveHistory(LedgerRequest.ofApi(request), (snapshot, asked, body) -> {
            GroupKey group = asked.group();
            GroupHistory history = GroupHistory.read(snapshot, asked, ledger.zone(), ledger.now())
                    .orElseThrow(() -> new HttpRefusal(
                            404,
                            "the ledger has nothing of group \"%s\" of budget \"%s\". Check both names; a group's first minute is stored when it has ended, unless its budget has over %d groups"
                                    .formatted(group.name(), group.budget(), GroupHistory.MOST_GROUPS)));
            if (asked.format() == ReportRequest.Format.csv) {
                body.setType("text/csv");
                body.setFileName("history-" + group.budget() + "-" + group.name() + ".csv");
            } else {
                body.setType("application/json");
            }
            new HistoryWriter(history, asked).write(body);
        });
    }

    void download(RoutingContext request) {
        Query query = Requests.query(request);
        queries.serveForm(
                request,
                PickedRange.orThisMonth(query, ledger.today()),
                query.only("namespace", "label", "kind", "by", "idle", "overhead", "step")
                        .with("workload", query.get("name"))
                        .with("format", "csv")
                        .values(),
                this::write);
    }

    private void write(LedgerSnapshot snapshot, ReportRequest asked, ResponseWriter body)
            throws IOException, BadRequest {
        var report = new Report(snapshot, asked, ledger.reportSettings(), ledger.now());
        if (asked.format() != ReportRequest.Format.json) {
            body.setType("text/csv");
            body.setFileName(fileName(report.request(), report.terms().zone()));
        } else {
            body.setType("application/json");
        }
        new ReportWriter(report).write(body);
    }

    /** Such as {@code energy-by-workload-optics-2026-11-01-through-2026-11-30.csv}. */
    static String fileName(ReportRequest asked, ZoneId zone) {
        ZonedDateTime from = asked.from().atZone(zone);
        ZonedDateTime to = asked.to().atZone(zone);
        String range = isMidnight(from) && isMidnight(to)
                ? from.toLocalDate() + "-through-" + to.toLocalDate().minusDays(1)
                : MINUTE.format(from) + "-to-" + MINUTE.format(to);
        String filters = asked.filters().values().values().stream()
                .map(value -> "-" + value)
                .collect(joining());
        String idle = asked.idle() == ReportRequest.Idle.apart ? "" : "-idle-" + asked.idle();
        String overhead = asked.spreadsOverhead() ? "-overhead-shared" : "";
        String step = asked.step() == null ? "" : "-each-" + asked.step();
        return ((asked.format() == ReportRequest.Format.focus ? "focus" : "energy") + "-by-" + asked.by() + filters
                                + idle + overhead + step + "-" + range)
                        .replaceAll("[^\\w.-]", "-")
                + ".csv";
    }

    private static boolean isMidnight(ZonedDateTime time) {
        return time.isEqual(time.toLocalDate().atStartOfDay(time.getZone()));
    }
}
