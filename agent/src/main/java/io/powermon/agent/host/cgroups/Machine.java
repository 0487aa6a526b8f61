package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The node's number of CPUs, and whether it has GPUs. */
public record Machine(int cpus, boolean gpus) {
    private static final Pattern CPU = Pattern.compile("cpu\\d+");
    private static final Pattern PCI_ADDRESS = Pattern.compile("[\\p{XDigit}:.]+");
    private static final String NVIDIA = "0x10de";

    public static Machine of(Host host) {
        int cpus = entries(host.resolve("sys/devices/system/cpu"), CPU).size();
        return new Machine(
                cpus > 0 ? cpus : Runtime.getRuntime().availableProcessors(),
                entries(host.resolve("sys/bus/pci/devices"), PCI_ADDRESS).stream()
                        .anyMatch(Machine::isGpu));
    }

    /** A plain VGA controller is the BMC's, unless NVIDIA made it. */
    private static boolean isGpu(Path device) {
        String kind = Host.optionalText(device.resolve("class")).orElse("");
        return Stream.of("0x0302", "0x0380", "0x1200").anyMatch(kind::startsWith)
                || (kind.startsWith("0x0300")
                        && Host.optionalText(device.resolve("vendor")).equals(Optional.of(NVIDIA)));
    }

    private static List<Path> entries(Path folder, Pattern names) {
        try {
            return Host.list(folder, names);
        } catch (SourceFault unreadable) {
            return List.of();
        }
    }
}
