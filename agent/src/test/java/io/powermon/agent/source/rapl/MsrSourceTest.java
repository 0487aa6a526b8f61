package io.powermon.agent.source.rapl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.energy.reading.SourceState;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MsrSourceTest {
    private final Map<Long, Long> registers = new HashMap<>();
    private final List<Integer> opened = new ArrayList<>();
    private HostTree tree;
    private MeterRig rig;

    @BeforeEach
    void twoSockets(@TempDir Path root) {
        tree = new HostTree(root);
        Map.of(0, 0, 1, 0, 2, 1, 10, 1)
                .forEach((cpu, socket) ->
                        tree.write("sys/devices/system/cpu/cpu" + cpu + "/topology/physical_package_id", socket));
        tree.write("sys/devices/system/cpu/cpu3/online", 0);
        rig = MeterRig.ofCpu(new MsrSource(tree.host(), cpu -> {
            opened.add(cpu);
            return new Registers.Session() {
                @Override
                public OptionalLong read(long register) {
                    return registers.containsKey(register)
                            ? OptionalLong.of(registers.get(register))
                            : OptionalLong.empty();
                }

                @Override
                public void close() {}
            };
        }));
    }

    @ParameterizedTest
    @CsvSource({"85, 210", "63, 210", "143, 240", "86, 200"})
    void intelServersHaveTheirOwnDramUnit(int model, double watts) {
        tree.processor("GenuineIntel", 6, model);
        registers.putAll(Map.of(0x606L, 0x0A0E03L, 0x611L, 0xFFFF_FF00L, 0x619L, 7L));
        rig.run(1);
        registers.putAll(Map.of(0x611L, 0xFFFF_FF00L + (500 << 14), 0x619L, 7L + (100 << 14)));

        assertThat(rig.report().watts()).isCloseTo(watts, within(1e-3));
        assertThat(opened).containsExactly(0, 2, 0, 2);
    }

    @Test
    void amdHasOnlyThePackage() {
        tree.processor("AuthenticAMD", 25, 1);
        registers.putAll(Map.of(0xC0010299L, 0x0A1003L, 0xC001029BL, 0L));
        rig.run(1);
        registers.put(0xC001029BL, 600L << 16);

        assertThat(rig.report().watts()).isCloseTo(240, within(1e-3));
    }

    @Test
    void aVirtualMachineHasNoRegisters() {
        tree.processor("GenuineIntel", 6, 85);

        assertThat(rig.report().state()).isEqualTo(SourceState.Unsupported);
    }

    @Test
    void aMissingModuleIsNamed() {
        tree.processor("GenuineIntel", 6, 85);

        assertThat(MeterRig.ofCpu(new MsrSource(tree.host(), new MsrDevices(tree.host(), () -> {})))
                        .report()
                        .reason())
                .contains("modprobe msr");
    }

    @Test
    void registersPastTwoGibibytesAreReadAtAPositiveOffset() throws Exception {
        tree.write("dev/cpu/0/msr", "");
        try (var file = FileChannel.open(tree.root().resolve("dev/cpu/0/msr"), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.wrap(new byte[] {3, 16, 10, 0, 0, 0, 0, 0}), 0xC0010299L);
        }
        try (var session = new MsrDevices(tree.host(), () -> {}).open(0)) {
            assertThat(session.read(0xC0010299L)).hasValue(0x0A1003);
        }
    }
}
