package io.powermon.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.rig.Guest;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("bench")
class DriverBench {
    @Test
    void oneReadBesideFreeIpmi() throws IOException {
        Path scratch = Project.scratch();
        ShippedAgent image = ShippedAgent.unpackInto(scratch);
        String launcher = image.launcherOf(TimedReads.class);
        try (var guest = new Guest()) {
            double ours = Double.parseDouble(guest.run("JAVA_HOME=" + image.javaHome() + " " + launcher));
            double theirs = Double.parseDouble(guest.run("""
                    ipmi-dcmi --get-system-power-statistics >/dev/null
                    start=$(date +%s%N)
                    for i in {1..30}; do ipmi-dcmi --get-system-power-statistics >/dev/null; done
                    echo $((($(date +%s%N) - start) / 30))
                    """)) / 1e6;

            assertThat(guest.bmc.powerReadings()).isEqualTo(631);
            Figures.record(
                    "One DCMI read on the real driver",
                    "agent %.1f ms, ipmi-dcmi %.0f ms: %.1f times faster",
                    ours,
                    theirs,
                    theirs / ours);
        } finally {
            Project.discard(scratch);
        }
    }
}
