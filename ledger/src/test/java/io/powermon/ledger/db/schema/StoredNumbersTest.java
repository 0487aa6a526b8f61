package io.powermon.ledger.db.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.DetailedPeriod;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.Scope;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Existing ledgers hold these numbers, so they never change. */
class StoredNumbersTest {
    @Test
    void series() {
        assertThat(Series.all())
                .map(series -> "%d %s %s %s"
                        .formatted(series.number(), series.component(), series.dimension(), series.grain()))
                .containsExactly(
                        "0 Node namespace QUARTER",
                        "1 Node namespace DAY",
                        "2 Node workload QUARTER",
                        "3 Node workload DAY",
                        "4 Node node QUARTER",
                        "5 Node node DAY",
                        "6 Node monitor QUARTER",
                        "7 Node monitor DAY",
                        "8 Gpu namespace QUARTER",
                        "9 Gpu namespace DAY",
                        "10 Gpu workload QUARTER",
                        "11 Gpu workload DAY",
                        "12 Gpu node QUARTER",
                        "13 Gpu node DAY",
                        "14 Gpu monitor QUARTER",
                        "15 Gpu monitor DAY");
    }

    @Test
    void flags() {
        var gpu = new DetailedPeriod.GpuPart(false, new EnergyRecordSpec.Share(0, 1), List.of());

        assertThat(flagsOf(Scope.Node, null, false)).isEqualTo(1);
        assertThat(flagsOf(Scope.CpuAndMemory, null, false)).isEqualTo(2);
        assertThat(flagsOf(null, null, true)).isEqualTo(4);
        assertThat(Sums.PARTIAL).isEqualTo(8);
        assertThat(flagsOf(Scope.Node, gpu, true)).isEqualTo(1 + 16);
        assertThat(Sums.GPU_ESTIMATED).isEqualTo(32);
        assertThat(flagsOf(Scope.CpuAndMemory, gpu, true)).isEqualTo(64 + 16);
        assertThat(flagsOf(null, gpu, true)).isEqualTo(128 + 16);
    }

    private static int flagsOf(Scope scope, DetailedPeriod.GpuPart gpu, boolean nodeHasGpus) {
        var period = new EnergyRecordSpec.Period(1, "", "", 0, "all", scope, false, null, null, null);
        return Sums.flagsOf(new DetailedPeriod(period, gpu), nodeHasGpus);
    }
}
