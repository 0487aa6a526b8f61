package io.powermon.operator.web;

import io.powermon.ledger.backup.Backup;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.billing.LoadRequest;
import io.powermon.ledger.billing.TariffLoader;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.csv.BadFile;
import io.powermon.ledger.tariff.csv.HourlyFile;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.web.view.MonthList;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.JdbiException;

/** Serves the months, and the routine work that would otherwise need exec: backups and loading tariffs. */
@Singleton
class BillingRoutes {
    private static final int CHANGES_SHOWN = 1000;

    private final Ledger ledger;
    private final LedgerQueries queries;
    /** A file may take 80 MB of the heap while it is read. */
    private final Semaphore uploads = new Semaphore(1);

    BillingRoutes(Ledger ledger, LedgerQueries queries) {
        this.ledger = ledger;
        this.queries = queries;
    }

    void months(RoutingContext request) {
        queries.serveAny(request, (snapshot, viewer, body) -> {
            body.setType("application/json");
            body.write(monthsFor(viewer, snapshot).json() + "\n");
        });
    }

    void monthsSection(RoutingContext request) {
        queries.serveAny(request, (snapshot, viewer, body) -> {
            body.setType("text/html");
            body.write(Templates.monthList(monthsFor(viewer, snapshot)).render());
        });
    }

    private MonthList monthsFor(Viewer viewer, LedgerSnapshot snapshot) {
        LedgerView view = LedgerView.of(snapshot, ledger.zone(), ledger.now());
        return viewer.seesCluster()
                ? MonthList.of(view, Changes.latest(view.sql(), CHANGES_SHOWN))
                : MonthList.forTenant(view);
    }

    void backup(RoutingContext request) {
        queries.serveAny(request, (snapshot, viewer, body) -> {
            body.setFileName("ledger-" + ledger.today() + ".gz");
            Backup.write(snapshot, body.asBytes("application/gzip"), ledger.now(), ledger.isPaused());
        });
    }

    void load(RoutingContext request, Factor factor) {
        queries.requireLedger();
        if (!uploads.tryAcquire()) {
            throw new HttpRefusal(429, "another file is being loaded; try again when it has ended");
        }
        List<String> lines;
        try {
            LoadRequest asked = LoadRequest.parse(
                    LedgerQueries.LedgerRequest.ofApi(request).parameters().get());
            HourlyFile file = HourlyFile.read(
                    new ByteArrayInputStream(Upload.read(request.request(), HourlyFile.MOST_BYTES)),
                    factor,
                    asked.options(),
                    ledger.zone(),
                    ledger.terms().currency());
            lines = ledger.loadTariff(
                    factor,
                    file,
                    asked.replace(),
                    String.valueOf(Viewer.of(request).name()));
        } catch (BadRequest | BadFile | IOException e) {
            throw new HttpRefusal(400, LoadRequest.reworded(String.valueOf(e.getMessage())));
        } catch (TariffLoader.Conflict e) {
            throw new HttpRefusal(409, LoadRequest.reworded(String.valueOf(e.getMessage())));
        } catch (JdbiException e) {
            throw new HttpRefusal(503, "the ledger cannot be written: " + Ledger.explain(e));
        } finally {
            uploads.release();
        }
        Responses.send(
                request.response(),
                200,
                "application/json",
                JsonObject.of("messages", lines).encode() + "\n");
    }
}
