package io.powermon.operator.web;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.export.ReportWriter;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.web.view.EnergyView;
import io.powermon.operator.web.view.PickedRange;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves reports and the page's Energy section, which query the ledger. Only a few run at once, and each ends when its
 * client hangs up or the database stops answering.
 */
@Singleton
class LedgerRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerRoutes.class);
    private static final int QUERIES_AT_ONCE = 3;
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);

    private final Ledger ledger;
    private final Semaphore permits = new Semaphore(QUERIES_AT_ONCE);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final DatabaseProbe probe;

    private interface Parameters {
        Map<String, List<String>> get() throws BadRequest;
    }

    private interface BodyRenderer {
        void write(Report report, ReportRequest asked, ResponseWriter body) throws SQLException, IOException;
    }

    private interface ErrorSender {
        void send(int status, String message);
    }

    LedgerRoutes(Ledger ledger) {
        this.ledger = ledger;
        probe = new DatabaseProbe(ledger, threads);
    }

    void report(RoutingContext request) {
        var query = request.queryParams();
        serve(
                request.response(),
                () -> query.names().stream().collect(toMap(name -> name, query::getAll)),
                (report, asked, body) -> {
                    if (asked.format() == ReportRequest.Format.csv) {
                        body.setType("text/csv");
                        body.setFileName("energy-by-" + asked.by() + "-"
                                + report.from().atZone(ledger.zone()).toLocalDate() + ".csv");
                    } else {
                        body.setType("application/json");
                    }
                    new ReportWriter(report, asked, ledger.zone()).write(body);
                },
                (status, message) -> Responses.text(request.response(), status, message));
    }

    void energy(RoutingContext request) {
        PickedRange picked = PickedRange.of(request, LocalDate.ofInstant(ledger.now(), ledger.zone()));
        serve(
                request.response(),
                picked::parameters,
                (report, asked, body) -> {
                    body.setType("text/html");
                    body.write(Templates.energy(EnergyView.of(report, asked, ledger.zone(), ledger.now()))
                            .render());
                },
                (status, message) -> Responses.html(request.response(), status, Templates.error(message)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // each outcome is answered
    private void serve(HttpServerResponse response, Parameters parameters, BodyRenderer renderer, ErrorSender errors) {
        ReportRequest asked;
        try {
            asked = ReportRequest.parse(parameters.get(), ledger.zone(), ledger.factors(), ledger.now());
        } catch (BadRequest e) {
            errors.send(400, String.valueOf(e.getMessage()));
            return;
        }
        if (!ledger.isOn()) {
            errors.send(404, "accounting is off; set accounting.enabled in the chart");
            return;
        }
        var hungUp = new CompletableFuture<Boolean>();
        response.closeHandler(closed -> hungUp.complete(true));
        // Before a permit is taken, so that no request holds one while it waits for a database that does not answer.
        probe.check().thenAccept(failure -> {
            if (failure.isPresent()) {
                errors.send(503, cannotRead(failure.get()));
            } else if (!permits.tryAcquire()) {
                response.putHeader("Retry-After", "10");
                errors.send(429, QUERIES_AT_ONCE + " reports are running already; try again when one has ended");
            } else {
                threads.execute(
                        () -> query(asked, new ResponseWriter(response, STALL_TIMEOUT), hungUp, renderer, errors));
            }
        });
    }

    private static String cannotRead(SQLException failure) {
        return "the ledger cannot be read: " + Ledger.explain(failure);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // cancel() does not throw
    private void query(
            ReportRequest asked,
            ResponseWriter body,
            CompletableFuture<?> hungUp,
            BodyRenderer renderer,
            ErrorSender errors) {
        ErrorSender failure = (status, message) -> {
            if (!body.abortIfBegun()) {
                errors.send(status, message);
            }
        };
        var ended = new CompletableFuture<Boolean>();
        try {
            try (Sql sql = ledger.snapshot()) {
                hungUp.thenRunAsync(sql::cancel, threads);
                probe.watch(sql, ended);
                renderer.write(new Report(sql, asked.from(), asked.to(), ledger.zone(), ledger.now()), asked, body);
            } finally {
                ended.complete(true);
                permits.release(); // before the response ends, so that the client's next request finds a permit
            }
            body.close();
        } catch (BadRequest e) {
            failure.send(400, String.valueOf(e.getMessage()));
        } catch (SQLException e) {
            failure.send(503, cannotRead(e));
        } catch (IOException clientWentAway) {
            body.abortIfBegun();
        } catch (RuntimeException | LinkageError e) {
            LOG.error("a report failed", e);
            failure.send(500, "the report failed; see the operator's log");
        }
    }
}
