package io.powermon.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("bench")
class WeekBench {
    @AutoClose
    final ControlPlane kube = ControlPlane.withChart();

    @Test
    void aWeekOfSamplesAndReports() throws IOException {
        ShippedAgent image = ShippedAgent.unpackInto(kube.folder.resolve("image"));
        kube.addNode("n1", Map.of());
        kube.apply(Kube.resource("NodePower", "n1", "{monitor: all, settings: {reportIntervalSeconds: 5}}"));
        Path zone = Files.createDirectories(kube.hostRoot("n1").resolve("sys/class/powercap/intel-rapl:0"));
        for (var file : Map.of("name", "package-0", "energy_uj", "0", "max_energy_range_uj", "262143328850")
                .entrySet()) {
            Files.writeString(zone.resolve(file.getKey()), file.getValue());
        }
        var bmc = new SimulatedBmc();
        try (var driver = new DriverStandIn(kube.hostRoot("n1"), bmc)) {
            String output = Shell.plain()
                    .with("LD_PRELOAD", Project.STAND_IN)
                    .with("JAVA_HOME", image.javaHome())
                    .run(
                            image.launcherOf(HurriedAgent.class),
                            kube.client.getMasterUrl().toString(),
                            kube.credentialsOf("n1").toString(),
                            kube.hostRoot("n1").toString(),
                            "7");
            List<Integer> mebibytes = Pattern.compile("VmRSS:\\s+(\\d+)")
                    .matcher(output)
                    .results()
                    .map(day -> Integer.parseInt(day.group(1)) / 1024)
                    .toList();

            assertThat(mebibytes).hasSize(7);
            assertThat(driver.mostUsers()).isEqualTo(1);
            Figures.record(
                    "RSS after each day of a hurried week",
                    "%s MiB, over %d samples and %d reports",
                    mebibytes,
                    bmc.powerReadings(),
                    kube.report("n1").sequence());
        }
    }
}
