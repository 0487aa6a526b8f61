package io.powermon.ledger.db.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.Scope;
import io.powermon.ledger.testing.Periods;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Existing ledgers hold these numbers, so they never change. */
class StoredNumbersTest {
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
