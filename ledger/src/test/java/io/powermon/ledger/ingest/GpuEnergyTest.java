package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.query.UnusedGpus;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** 3,600 J are 0.001 kWh. */
public class GpuEnergyTest extends LedgerFixture {
    private static final GpuShare TRAINING = new GpuShare(7200, 0, 0, false);

    /** A Job's pod used 10,800 J and a build 3,600 J. Nobody held a GPU that used 3,600 J. */
    private static Period period(long sequence, Scope scope, boolean partial, GpuShare ofTraining) {
        return Periods.withGpus(
                withoutGpus(sequence, scope, false),
                partial ? GpuCoverage.Partial : GpuCoverage.Complete,
                new GpuShare(0, 3600, 0, false),
                Map.of("lab.train", ofTraining));
    }

    private static Period withoutGpus(long sequence, Scope scope, boolean noBaseline) {
        Instant start = at(15 * (int) (sequence - 1));
        return new Period(
                sequence,
                start.toString(),
                start.plusSeconds(900).toString(),
                900_000,
                "all",
                scope,
                true,
                null,
                noBaseline,
                Share.NONE,
                new Share(0, 3600),
                List.of(pod("lab", "train", 10_800, 0), pod("ci", "build", 3600, 0)));
    }

    private void ingest(Period... periods) {
        ledger.ingest(new ReceivedRecord("n1", true, EnergyRecordSpec.of("e", List.of(periods)), ClockOffset.NONE));
    }

    @BeforeEach
    protected void letAnHourPass() {
        ledger.expire();
        ledger.now = at(60);
    }

    @Test
    protected void everyGroupingHasTheSameGpuEnergyAndARepeatAddsNone() throws Exception {
        ingest(period(1, Scope.Node, false, TRAINING));
        ingest(period(1, Scope.Node, false, TRAINING));

        assertEveryGroupingHas(TODAY, 18_000);
        for (String query : List.of("by=node", "by=monitor", "by=workload", "by=workload&idle=shared", "idle=shared")) {
            assertThat(ledger.report(TODAY + "&" + query).sum("gpu_kwh"))
                    .as(query)
                    .isEqualTo(0.003);
        }
        assertThat(ledger.report(TODAY).rows())
                .map(row -> String.join(
                        " ", row.get("namespace"), row.get("gpu_kwh"), row.get("gpu_nodes"), row.get("gpu_partial")))
                .containsExactly(
                        "(idle) 0.001000000 true false",
                        "(unassigned) 0.000000000 true false",
                        "ci 0.000000000 true false",
                        "lab 0.002000000 true false");
    }

    @Test
    protected void unusedGpuEnergyIsKeptApartAndPriced() throws Exception {
        var idling = new GpuShare(7200, 0, 1800, false);
        ingest(
                period(1, Scope.Node, false, idling),
                period(2, Scope.Node, false, idling),
                period(3, Scope.Node, false, TRAINING));

        assertEveryGroupingHas(TODAY, 54_000);
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            var request = ReportRequest.parse(Map.of("price", List.of("2")), Terms.in(ledger.zone), ledger.now);
            var report = new Report(snapshot, request, ledger.settings(), ledger.now);
            List<ReportRow> rows = new ArrayList<>();
            var unused = new UnusedGpus(report);
            unused.rows(rows::add);
            rows.removeIf(row -> row.joules() == 0);

            assertThat(unused.completed(rows))
                    .extracting(
                            ReportRow::names,
                            row -> row.energy().joules(),
                            row -> report.costOf(row).orElseThrow().doubleValue())
                    .containsExactly(tuple(List.of("lab", "Pod", "train"), 3600L, 0.002));
        }
    }

    @Test
    protected void aSharedGpuIsAnEstimateOnlyForItsHolders() throws Exception {
        ingest(period(1, Scope.Node, false, new GpuShare(7200, 0, 0, true)));

        assertThat(ledger.report(TODAY).where("gpu_estimated", "true").column("namespace"))
                .containsExactly("lab");
        assertThat(ledger.report(TODAY + "&by=node").column("gpu_estimated")).containsExactly("false");
    }

    @Test
    protected void gpusThatWereNeverMeasuredHaveNoFigureAndSomeThatWereNotMakeItPartial() throws Exception {
        ingest(withoutGpus(1, Scope.Node, false));
        assertThat(ledger.report(TODAY + "&by=node").rows().get(0))
                .containsEntry("gpu_kwh", "")
                .containsEntry("gpu_partial", "true");

        ingest(period(2, Scope.Node, false, TRAINING));
        assertThat(ledger.report(TODAY + "&by=node").rows().get(0))
                .containsEntry("gpu_kwh", "0.003000000")
                .containsEntry("gpu_partial", "true");
    }

    @Test
    protected void energyFromBeforeItsNodeHadABaselineSaysSoInEveryGrouping() throws Exception {
        ingest(withoutGpus(1, Scope.Node, true), period(2, Scope.Node, false, TRAINING));

        for (String query : List.of("by=namespace", "by=workload", "by=node", "by=monitor", "idle=reserved")) {
            assertThat(ledger.report(TODAY + "&" + query).column("no_baseline"))
                    .as(query)
                    .containsOnly("true");
            assertThat(ledger.report("from=" + at(15) + "&" + query).column("no_baseline"))
                    .as(query)
                    .containsOnly("false");
        }
    }

    @Test
    protected void aNodeWithNoWholeReadingSaysWhatWasMetered() throws Exception {
        ingest(period(1, Scope.CpuAndMemory, false, TRAINING));

        assertThat(ledger.report(TODAY).column("scope")).containsOnly("CpuMemoryAndGpus");
    }

    @Test
    protected void gpuEnergyThatIsNoPartOfItsPeriodIsSetAside() throws Exception {
        ingest(
                period(1, Scope.Node, false, new GpuShare(10_801, 0, 0, false)),
                period(2, Scope.Node, false, new GpuShare(0, 1, 0, false)),
                Periods.withGpus(withoutGpus(3, Scope.Node, false), null, GpuShare.NONE, Map.of("lab.train", TRAINING)),
                period(4, Scope.Node, false, new GpuShare(-1, 0, 0, false)),
                period(5, Scope.Node, false, new GpuShare(10, 0, 11, false)));

        assertEveryGroupingHas(TODAY, 0);
        assertThat(ledger.nodeProblems().get("n1")).contains("GPU energy is not a part");
    }

    @Test
    protected void aJobsGpuEnergyAddsUpOverItsPeriods() throws Exception {
        noteOwner("lab.train", "job", "Job", "train");
        ingest(period(1, Scope.Node, false, TRAINING));
        ingest(period(2, Scope.Node, false, TRAINING));
        ledger.change(sql -> JobTotals.finished(
                sql, List.of(new JobTotals.Finish(new JobTotals.Job("job", "lab", "train"), 1, at(10))), ledger.now));

        assertThat(ledger.database.<List<JobTotals.JobTotal>>write(
                        ledger.now, sql -> JobTotals.due(sql, 9, Set.of(), ledger.now)))
                .extracting(total -> total.energy().joules(), JobTotals.JobTotal::gpuJoules)
                .containsExactly(tuple(21_600L, 14_400L));
    }
}
