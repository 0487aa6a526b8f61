package io.powermon.agent.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AgentMetricsTest {
    private final FakeClock clock = new FakeClock();
    private final Snapshot raplOnly = new MeterRig(
                    clock, null, List.of(new PowerSource.Disabled("dcmi", "off")), List.of(FakeSource.rapl(clock, 70)))
            .run(3);

    private PodSnapshot pods = PodSnapshot.NONE;

    private String scrape(boolean totalsRestored) {
        return AgentMetrics.scrape(
                        new AgentState(
                                raplOnly,
                                GpuHolderLookup.Result.NONE,
                                new HandleCounts(0, 60, null),
                                null,
                                null,
                                totalsRestored,
                                totalsRestored,
                                false),
                        pods,
                        true,
                        "0.1.0",
                        clock.nanos(),
                        Instant.ofEpochSecond(500))
                .body();
    }

    @Test
    void whatIsUnknownIsAbsent() {
        assertThat(scrape(true))
                .contains(
                        "powermon_cpu_memory_power_watts{source=\"rapl\"} 70.0",
                        "powermon_cpu_memory_energy_joules_total 700.0",
                        "powermon_zone_energy_joules_total{zone=\"package-0\"} 700.0",
                        "powermon_source_last_success_timestamp_seconds{source=\"rapl\"} 500.0",
                        "powermon_source_state{source=\"dcmi\",state=\"Disabled\"} 1.0")
                .doesNotContain(
                        "powermon_node_power_watts", "powermon_node_energy_joules_total", "baseline", "powermon_pod_");
    }

    @Test
    void totalsThatMightBeBehindAreWithheld() {
        assertThat(scrape(false)).contains("power_watts").doesNotContain("memory_energy_joules");
    }

    @Test
    void aPodsWattsExpireAndItsEnergyStays() {
        var series = new PodSnapshot.Series(new PodName("lab", "train"), Component.CpuAndMemory);
        pods = new PodSnapshot(Map.of(series, 700.0), Map.of(series, 70.0), raplOnly.expiresNanos());
        String labels = "{component=\"cpu_memory\",namespace=\"lab\",pod=\"train\"}";
        assertThat(scrape(true)).contains("powermon_pod_power_watts" + labels + " 70.0");

        clock.advance(30);

        assertThat(scrape(true))
                .contains("powermon_pod_energy_joules_total" + labels + " 700.0")
                .doesNotContain("pod_power");
    }

    @Test
    void aStuckLoopsLastReadingIsNotRepeated() {
        clock.advance(30);

        assertThat(scrape(true)).contains("joules").doesNotContain("power_watts");
    }
}
