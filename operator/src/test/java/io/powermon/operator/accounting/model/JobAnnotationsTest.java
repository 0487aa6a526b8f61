package io.powermon.operator.accounting.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.query.ReportRequest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobAnnotationsTest {
    private static Map<String, String> annotations(int flags, int endedPods) {
        return JobAnnotations.of(total(flags, endedPods, null), null);
    }

    private static JobTotals.JobTotal total(int flags, int endedPods, String partOf) {
        return new JobTotals.JobTotal(
                new JobTotals.Job("u", "lab", "train"), new Sums(70, 30, 0, flags), 40, 5L, endedPods, 3, partOf);
    }

    @ParameterizedTest
    @CsvSource({"apart, 70", "shared, 100", "reserved, 75"})
    void theSitesPolicyPicksTheIdleEnergy(ReportRequest.Idle idle, String joules) {
        assertThat(JobAnnotations.of(total(Sums.WHOLE_NODE, 3, null), idle))
                .containsEntry("powermon.io/energy-joules", joules);
    }

    @Test
    void aLauncherPointsToItsWholeRunAndADoubtfulFigureIsNoLowerBound() {
        assertThat(JobAnnotations.caveatsOf(
                                total(Sums.WHOLE_NODE | Sums.GPUS_MEASURED | Sums.GPUS_UNMEASURED, 2, "MPIJob ocean"),
                                null)
                        .toString())
                .contains("only 2 of its 3 pods", "too high or too low", "a part of MPIJob ocean")
                .doesNotContain("lower bound");
    }

    @Test
    void aWholeFigureHasNoCaveat() {
        assertThat(annotations(Sums.WHOLE_NODE, 3))
                .containsOnly(
                        entry("powermon.io/energy-joules", "100"),
                        entry("powermon.io/active-energy-joules", "70"),
                        entry("powermon.io/gpu-energy-joules", null),
                        entry("powermon.io/energy-scope", "Node"),
                        entry("powermon.io/energy-caveat", null),
                        entry("powermon.io/energy-job-uid", "u"));
    }

    @Test
    void aFigureThatIsShortOrMissingSaysWhy() {
        String caveat = "powermon.io/energy-caveat";
        assertThat(annotations(Sums.WHOLE_NODE, 2).get(caveat)).contains("only 2 of its 3 pods");
        assertThat(annotations(Sums.WHOLE_NODE | Sums.PARTIAL | Sums.GPUS_UNMEASURED, 3)
                        .get(caveat))
                .contains("some of its time was not measured", "GPUs");
        assertThat(annotations(Sums.PARTIAL, 3))
                .containsEntry("powermon.io/energy-joules", null)
                .containsEntry(caveat, "none of its time was measured");
    }

    @Test
    void aFigureFromBeforeItsNodeHadABaselineSaysSo() {
        assertThat(annotations(Sums.WHOLE_NODE | Sums.NO_BASELINE, 3).get("powermon.io/energy-caveat"))
                .contains("no idle baseline");
    }

    @Test
    void onANodeWithMeasuredGpusItGetsTheirPartAndIsToldIfThatIsAnEstimate() {
        int measured = Sums.WHOLE_NODE | Sums.GPUS_MEASURED;

        assertThat(annotations(measured, 3))
                .containsEntry("powermon.io/gpu-energy-joules", "40")
                .containsEntry("powermon.io/energy-caveat", null);
        assertThat(annotations(measured | Sums.GPU_ESTIMATED, 3).get("powermon.io/energy-caveat"))
                .contains("an estimate");
    }
}
