package io.powermon.agent.source.hwmon;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostFiles;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.catalog.Hardware;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.api.Sources;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceState;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CraySourceTest {
    private static final String FOLDER = "sys/cray/pm_counters/";

    private HostTree tree;
    private MeterRig rig;

    @BeforeEach
    void blade(@TempDir Path root) {
        tree = new HostTree(root);
        rig = MeterRig.ofNode(new CraySource(tree.host()));
    }

    private Snapshot sample(int freshness, String energy) {
        tree.write(FOLDER + "freshness", freshness)
                .write(FOLDER + "energy", energy)
                .write(FOLDER + "power", "612 W");
        return rig.run(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " 1766707200000000 us"})
    void wattsAreItsPowerAndJoulesItsCounter(String time) {
        sample(100, "9000000 J" + time);
        Snapshot second = sample(149, "9002940 J" + time);

        assertThat(second.reported().watts()).isEqualTo(612);
        assertThat(second.totals().of(Component.Node).joules()).isEqualTo(2940);
    }

    @Test
    void filesThatAreNeverUpdatedGiveNoReading() {
        assertThat(sample(100, "9000000 J").reported()).isNull();

        assertThat(rig.report().reason()).contains("has not been updated");
    }

    @Test
    void aStepInTheCounterThatItsPowerContradictsIsAGap() {
        sample(100, "9000000 J");
        assertThat(sample(150, "9100000 J").sources().get(0).reason()).contains("would mean 20000 W");

        assertThat(sample(200, "9103000 J").totals().of(Component.Node).joules())
                .isEqualTo(3000);
    }

    @Test
    void aReadThatAnUpdateCutsThroughIsMadeAgainThreeTimesAtMost() {
        var freshness = new ArrayDeque<>(List.of(1L, 2L, 2L, 2L, 3L, 4L, 5L, 6L, 7L, 8L));
        var files = (HostFiles) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {HostFiles.class},
                (proxy, method, arguments) -> ((Path) arguments[0]).endsWith("freshness")
                        ? freshness.remove().toString()
                        : method.invoke(HostFiles.LOCAL, arguments));
        rig = MeterRig.ofNode(new CraySource(new Host(tree.root(), files)));

        assertThat(sample(0, "9000000 J").sources().get(0).state()).isEqualTo(SourceState.Starting);
        assertThat(rig.report().reason()).contains("changed during each of 3");
    }

    @Test
    void aCounterThatRestartsIsAGap() {
        sample(100, "9000000 J");
        sample(150, "9003000 J");
        sample(2, "40 J");

        assertThat(sample(52, "3040 J").totals().of(Component.Node)).isEqualTo(new Total(6000, 10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-5 J", "12 W", "18446744073709551615 J"})
    void nonsenseIsAFaultThatQuotesIt(String energy) {
        assertThat(sample(1, energy).sources().get(0).reason()).contains("holds \"" + energy + "\"");
    }

    @Test
    void onlyABladeListsIt() {
        var catalog = new SourceCatalog(Hardware.of(tree.host(), null, null), SessionGuard.NONE, rig.clock);
        assertThat(catalog.sources(Sources.DEFAULTS).get(Component.Node))
                .extracting(PowerSource::name)
                .doesNotContain("cray");

        tree.write(FOLDER + "freshness", 1);

        assertThat(catalog.sources(Sources.DEFAULTS).get(Component.Node))
                .extracting(PowerSource::name)
                .endsWith("cray", "acpi");
    }
}
