package io.powermon.ledger.db.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.Scope;
import io.powermon.ledger.testing.Periods;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Existing ledgers hold these numbers, so they never change. */
class StoredNumbersTest {
    @Test
    void series() {
        assertThat(Series.all())
                .map(series ->
                        "%d %s %s %s".formatted(series.number(), series.part(), series.dimension(), series.grain()))
                .containsExactly(
                        "0 ALL namespace QUARTER",
                        "1 ALL namespace DAY",
                        "2 ALL workload QUARTER",
                        "3 ALL workload DAY",
                        "4 ALL node QUARTER",
                        "5 ALL node DAY",
                        "6 ALL monitor QUARTER",
                        "7 ALL monitor DAY",
                        "8 GPUS namespace QUARTER",
                        "9 GPUS namespace DAY",
                        "10 GPUS workload QUARTER",
                        "11 GPUS workload DAY",
                        "12 GPUS node QUARTER",
                        "13 GPUS node DAY",
                        "14 GPUS monitor QUARTER",
                        "15 GPUS monitor DAY",
                        "16 UNUSED_GPUS namespace QUARTER",
                        "17 UNUSED_GPUS namespace DAY",
                        "18 UNUSED_GPUS workload QUARTER",
                        "19 UNUSED_GPUS workload DAY",
                        "20 UNUSED_GPUS node QUARTER",
                        "21 UNUSED_GPUS node DAY",
                        "22 UNUSED_GPUS monitor QUARTER",
                        "23 UNUSED_GPUS monitor DAY");
    }

    @Test
    void attributeSets() {
        assertThat(List.of(AttributeSet.Kind.values()))
                .map(kind -> kind.number + " " + kind)
                .containsExactly("8 SINGLE", "9 TENANT", "10 NODE", "11 MONITOR");
        assertThat(new AttributeSet(
                                AttributeSet.Kind.TENANT,
                                Map.of(Attribute.NAMESPACE, "lab", Attribute.label("team"), "a"))
                        .label())
                .isEqualTo("9\t6bf17c0436c52043820f17b5c9d8a8ac");
    }

    @Test
    void flags() {
        var gpu = new GpuShare(0, 1, 0, false);

        assertThat(flagsOf(Scope.Node, null, false)).isEqualTo(1);
        assertThat(flagsOf(Scope.CpuAndMemory, null, false)).isEqualTo(2);
        assertThat(flagsOf(null, null, true)).isEqualTo(4);
        assertThat(Sums.PARTIAL).isEqualTo(8);
        assertThat(flagsOf(Scope.Node, gpu, true)).isEqualTo(1 + 16);
        assertThat(Sums.GPU_ESTIMATED).isEqualTo(32);
        assertThat(flagsOf(Scope.CpuAndMemory, gpu, true)).isEqualTo(64 + 16);
        assertThat(flagsOf(null, gpu, true)).isEqualTo(128 + 16);
        assertThat(Sums.NO_BASELINE).isEqualTo(256);
    }

    private static int flagsOf(Scope scope, GpuShare gpu, boolean nodeHasGpus) {
        var period = new EnergyRecordSpec.Period(1, "", "", 0, "all", scope, false, null, false, null, null, null);
        return Sums.flagsOf(
                gpu == null ? period : Periods.withGpus(period, GpuCoverage.Complete, gpu, Map.of()), nodeHasGpus);
    }
}
