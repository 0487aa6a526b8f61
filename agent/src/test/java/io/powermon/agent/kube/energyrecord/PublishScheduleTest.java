package io.powermon.agent.kube.energyrecord;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.Receipt;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PublishScheduleTest {
    private static final long SECOND = 1_000_000_000;

    private static NodePowerSpec spec(int fleetSeconds, long acknowledged) {
        return NodePowerSpecBuilder.builder()
                .monitor("all")
                .fleetIntervalSeconds(fleetSeconds)
                .accounting(Accounting.DEFAULTS)
                .receipt(new Receipt("e", acknowledged))
                .build();
    }

    @Test
    void aDaysBacklogOnFiveThousandNodesDrainsWithinItsShareOfTheWriteBudget() {
        var random = new Random(1);
        int batches = 96 / (EnergyRecordSpec.MAX_LINES / 31) + 1;
        Map<Long, Integer> writesByMinute = new TreeMap<>();
        for (int node = 0; node < 5000; node++) {
            var schedule = new PublishSchedule(random);
            schedule.tried(new Receipt("e", 1), -86_400 * SECOND);
            long now = 0; // when every receipt arrives at once, which is the worst case
            for (int batch = 1; batch <= batches; batch++) {
                now += Math.max(0, schedule.remaining(spec(160, batch), now));
                schedule.tried(new Receipt("e", batch + 1), now);
                writesByMinute.merge(now / (60 * SECOND), 1, Integer::sum);
            }
        }

        assertThat(Collections.max(writesByMinute.values()) / 60.0).isLessThan(0.13 * 50);
        assertThat(Collections.max(writesByMinute.keySet())).isLessThan(3 * 60);
    }

    @Test
    void anUnacknowledgedRecordIsSentAgainOnlyRarelyAndARefusedOneSooner() {
        var schedule = new PublishSchedule(new Random(1));
        schedule.tried(new Receipt("e", 5), 0);
        assertThat(schedule.remaining(spec(1, 4), 0)).isEqualTo(60 * SECOND);

        schedule.tried(null, 0);
        assertThat(schedule.remaining(spec(1, 4), 0)).isEqualTo(6 * SECOND);
    }
}
