package io.powermon.e2e;

import io.powermon.e2e.rig.Store;
import io.powermon.ledger.backup.BackupTest;
import io.powermon.ledger.billing.ClosedMonthPropertiesTest;
import io.powermon.ledger.billing.MonthCloserTest;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.DatabaseTest;
import io.powermon.ledger.db.migration.Version1Test;
import io.powermon.ledger.export.ReportWriterTest;
import io.powermon.ledger.ingest.GpuEnergyTest;
import io.powermon.ledger.ingest.ImpossibleEnergyTest;
import io.powermon.ledger.ingest.LabelsTest;
import io.powermon.ledger.ingest.LedgerWriterTest;
import io.powermon.ledger.ingest.ReservationsTest;
import io.powermon.ledger.ingest.WrongClocksTest;
import io.powermon.ledger.maintenance.RetentionTest;
import io.powermon.ledger.query.AllocationPropertiesTest;
import io.powermon.ledger.query.CoverageTest;
import io.powermon.ledger.query.GroupHistoryTest;
import io.powermon.ledger.query.NodeLabelSumsTest;
import io.powermon.ledger.query.OverheadTest;
import io.powermon.ledger.query.ReportTest;
import io.powermon.ledger.query.TimeSeriesTest;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.ReleasedLedger;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the ledger's tests on PostgreSQL, each in a schema of its own. {@code mvn verify} runs them on SQLite. */
@Tag("ledger")
@Order(1)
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
    class Months extends MonthCloserTest {}

    @Nested
    class ClosedMonths extends ClosedMonthPropertiesTest {}

    @Nested
    class Overheads extends OverheadTest {}

    @Nested
    class Gpus extends GpuEnergyTest {}

    @Nested
    class WrongClocks extends WrongClocksTest {}

    @Nested
    class Expiry extends RetentionTest {}

    @Nested
    class Coverage extends CoverageTest {}

    @Nested
    class Reports extends ReportTest {}

    @Nested
    class Labels extends LabelsTest {}

    @Nested
    class Reservations extends ReservationsTest {}

    /** One case, since the others differ in what Java does with time zones, and each takes long. */
    @Nested
    class AllocationProperties extends AllocationPropertiesTest {
        @Override
        @ParameterizedTest
        @CsvSource("5, Asia/Kathmandu, 2026-12-31T10:00:00Z")
        protected void everyReportAddsUpToTheMeteredJoulesAtThePriceOfTheirHour(long seed, ZoneId zone, Instant from)
                throws Exception {
            super.everyReportAddsUpToTheMeteredJoulesAtThePriceOfTheirHour(seed, zone, from);
        }
    }

    @Nested
    class NodeLabelSums extends NodeLabelSumsTest {}

    @Nested
    class Histories extends GroupHistoryTest {}

    @Nested
    class TimeSeries extends TimeSeriesTest {}

    @Nested
    class Releases extends Version1Test {
        @Override
        protected Map<String, String> load(ReleasedLedger released) throws IOException {
            var schema = (Store.Schema) database;
            schema.load(released);
            return schema.variables();
        }
    }

    @Nested
    class BackupsFromSqlite extends BackupTest {}

    @Nested
    class BackupsFromPostgres extends BackupTest {
        @Override
        protected Database otherDatabase() {
            return store.newSchema().get();
        }
    }

    @Nested
    class Export extends ReportWriterTest {}

    /** One case, as for {@link AllocationProperties}. */
    @Nested
    class MeteredEnergy extends MeteredEnergyTest {
        @Override
        @ParameterizedTest
        @CsvSource("5, America/Havana, 2026-10-28, Asia/Kathmandu")
        void rowsEqualTheMeteredEnergyToTheJoule(long seed, ZoneId zone, LocalDate first, ZoneId laterZone)
                throws Exception {
            super.rowsEqualTheMeteredEnergyToTheJoule(seed, zone, first, laterZone);
        }
    }
}
