package io.powermon.operator.accounting.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.JobTotals;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobAnnotationsTest {
    private static Map<String, String> annotations(int flags, int endedPods) {
        return JobAnnotations.of(new JobTotals.JobTotal(
                new JobTotals.Job("u", "lab", "train"), new Sums(70, 30, 0, flags), 40, endedPods, 3));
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
