package io.powermon.e2e;

import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.DatabaseTest;
import io.powermon.ledger.export.ReportWriterTest;
import io.powermon.ledger.ingest.ImpossibleEnergyTest;
import io.powermon.ledger.ingest.LedgerWriterTest;
import io.powermon.ledger.ingest.WrongClocksTest;
import io.powermon.ledger.maintenance.RetentionTest;
import io.powermon.ledger.query.CoverageTest;
import io.powermon.ledger.query.ReportTest;
import io.powermon.ledger.testing.LedgerFixture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;

/** Runs the ledger's tests on PostgreSQL, each in a schema of its own. {@code mvn verify} runs them on SQLite. */
@Tag("ledger")
class LedgerIT {
    @AutoClose
    static Store store;

    @RegisterExtension
    static final TestInstancePostProcessor ON_POSTGRES = (test, context) -> {
        if (test instanceof LedgerFixture fixture) {
            fixture.runOn(store.newSchema());
        }
    };

    @BeforeAll
    static void start() {
        store = new Store(Store.Kind.POSTGRES);
    }

    @Nested
    class Transactions extends DatabaseTest {}

    @Nested
    class Ingest extends LedgerWriterTest {}

    @Nested
    class ImpossibleEnergy extends ImpossibleEnergyTest {}

    @Nested
    class WrongClocks extends WrongClocksTest {}

    @Nested
    class Expiry extends RetentionTest {}

    @Nested
    class Coverage extends CoverageTest {}

    @Nested
    class Reports extends ReportTest {}

    @Nested
    class Export extends ReportWriterTest {}

    @Nested
    class MeteredEnergy extends MeteredEnergyTest {}
}
