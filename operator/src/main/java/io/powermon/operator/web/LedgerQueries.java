package io.powermon.operator.web;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.web.view.PickedRange;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs every request that reads the ledger, after checking that its viewer may see it. Only a few run at once, and each
 * ends when its client hangs up or the database stops answering.
 */
@Singleton
class LedgerQueries {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerQueries.class);
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);

    private final Ledger ledger;
    private final QuerySlots slots = new QuerySlots();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final DatabaseProbe probe;

    interface Parameters {
        Map<String, List<String>> get() throws BadRequest;
    }

    private interface Parser<R> {
        R parse(Map<String, List<String>> parameters, ZoneId zone, Instant now) throws BadRequest;
    }

    interface BodyRenderer<R> {
        void write(LedgerSnapshot snapshot, R asked, ResponseWriter body) throws IOException, BadRequest;
    }

    /** {@code explain} words a bad parameter as the sender knows it. */
    record LedgerRequest(RoutingContext http, Parameters parameters, Function<BadRequest, String> explain) {
        static LedgerRequest ofApi(RoutingContext http) {
            var query = http.queryParams();
            return new LedgerRequest(
                    http,
                    () -> query.names().stream().collect(toMap(name -> name, query::getAll)),
                    bad -> String.valueOf(bad.getMessage()));
        }
    }

    LedgerQueries(Ledger ledger) {
        this.ledger = ledger;
        probe = new DatabaseProbe(ledger, threads);
    }

    void serveApi(RoutingContext http, BodyRenderer<ReportRequest> renderer) {
        serve(LedgerRequest.ofApi(http), ReportRequest.Idle.apart, renderer);
    }

    /** For a form of the page, which has a range picker. By default it shares idle energy, as a Job's annotation does. */
    void serveForm(
            RoutingContext http, PickedRange range, Map<String, String> more, BodyRenderer<ReportRequest> renderer) {
        serve(
                new LedgerRequest(http, () -> range.parametersWith(more), PickedRange::explain),
                ReportRequest.Idle.shared,
                renderer);
    }

    private void serve(LedgerRequest request, ReportRequest.Idle fallbackIdle, BodyRenderer<ReportRequest> renderer) {
        ReportRequest asked =
                parse(request, (query, zone, now) -> ReportRequest.parse(query, ledger.terms(), now, fallbackIdle));
        Viewer.of(request.http).requireAccessTo(asked);
        start(request, asked, renderer);
    }

    /** For a request with no parameters. The renderer must check what the viewer may see. */
    void serveAny(RoutingContext request, BodyRenderer<Viewer> renderer) {
        start(LedgerRequest.ofApi(request), Viewer.of(request), renderer);
    }

    void requireLedger() {
        if (!ledger.isOn()) {
            throw new HttpRefusal(404, "accounting is off; set accounting.enabled in the chart");
        }
    }

    /** Its route must take the right to see the cluster. */
    void serveHistory(LedgerRequest request, BodyRenderer<HistoryRequest> renderer) {
        start(request, parse(request, HistoryRequest::parse), renderer);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // each outcome is answered
    private <R> void start(LedgerRequest request, R asked, BodyRenderer<R> renderer) {
        Viewer viewer = Viewer.of(request.http);
        requireLedger();
        var hungUp = new CompletableFuture<Boolean>();
        request.http.response().closeHandler(closed -> hungUp.complete(true));
        // Before a slot is taken, so that no request holds one while it waits for a database that does not answer.
        probe.check().thenAccept(failure -> {
            if (failure.isPresent()) {
                Errors.send(request.http, 503, cannotRead(failure.get(), viewer));
                return;
            }
            slots.take(viewer.name())
                    .ifPresentOrElse(
                            whyNot -> Errors.send(request.http, 429, whyNot),
                            () -> threads.execute(() -> query(request, asked, hungUp, renderer)));
        });
    }

    private <R> R parse(LedgerRequest request, Parser<R> parser) {
        try {
            return parser.parse(request.parameters.get(), ledger.zone(), ledger.now());
        } catch (BadRequest e) {
            throw new HttpRefusal(400, request.explain.apply(e));
        }
    }

    /** A database's message can name its hosts and quote its rows. */
    private static String cannotRead(JdbiException failure, Viewer viewer) {
        return "the ledger cannot be read"
                + (viewer.onlyNamespace() == null
                        ? ": " + Ledger.explain(failure)
                        : " now; the cluster's admins can see why");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // cancel() does not throw
    private <R> void query(LedgerRequest request, R asked, CompletableFuture<?> hungUp, BodyRenderer<R> renderer) {
        Viewer viewer = Viewer.of(request.http);
        var body = new ResponseWriter(request.http.response(), STALL_TIMEOUT);
        BiConsumer<Integer, String> fail = (status, message) -> {
            if (!body.abortIfBegun()) {
                Errors.send(request.http, status, message);
            }
        };
        var ended = new CompletableFuture<Boolean>();
        try {
            try (LedgerSnapshot snapshot = ledger.snapshot()) {
                hungUp.thenRunAsync(snapshot::cancel, threads);
                probe.watch(snapshot, ended);
                renderer.write(snapshot, asked, body);
            } finally {
                ended.complete(true);
                slots.release(
                        viewer.name()); // before the response ends, so that the client's next request finds a slot
            }
            body.close();
        } catch (BadRequest e) {
            fail.accept(400, request.explain.apply(e));
        } catch (HttpRefusal e) {
            fail.accept(e.status(), String.valueOf(e.getMessage()));
        } catch (JdbiException e) {
            fail.accept(503, cannotRead(e, viewer));
        } catch (IOException clientWentAway) {
            body.abortIfBegun();
        } catch (RuntimeException | LinkageError e) {
            LOG.error("a report failed", e);
            fail.accept(500, "the report failed; see the operator's log");
        }
    }
}
