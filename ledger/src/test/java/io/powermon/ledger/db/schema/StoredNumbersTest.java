package io.powermon.ledger.db.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Scope;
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
                        "7 Node monitor DAY");
    }

    @Test
    void flags() {
        assertThat(Sums.flagsOf(Scope.Node, false)).isEqualTo(1);
        assertThat(Sums.flagsOf(Scope.CpuAndMemory, false)).isEqualTo(2);
        assertThat(Sums.flagsOf(null, true)).isEqualTo(4);
        assertThat(Sums.PARTIAL).isEqualTo(8);
    }
}
