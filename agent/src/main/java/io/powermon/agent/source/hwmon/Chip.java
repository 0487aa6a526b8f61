package io.powermon.agent.source.hwmon;

import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One entry of {@code /sys/class/hwmon}. Their numbers can change between boots, so they are found by name. */
record Chip(Host host, Path folder) {
    private static final Pattern ENTRY = Pattern.compile("hwmon\\d+");
    private static final Pattern ACPI_METER = Pattern.compile("power_meter");
    private static final Pattern SOCKET = Pattern.compile("(?i).* socket (\\d+)");

    /** Older drivers keep their files, the name included, under {@code device/}. */
    static List<Chip> named(Host host, Pattern names) throws SourceFault {
        List<Chip> chips = new ArrayList<>();
        for (Path entry : host.list(host.resolve("sys/class/hwmon"), ENTRY)) {
            Stream.of(entry.resolve("device"), entry)
                    .filter(folder -> !host.lines(folder.resolve("name"), names).isEmpty())
                    .findFirst()
                    .ifPresent(folder -> chips.add(new Chip(host, folder)));
        }
        return chips;
    }

    static List<Chip> acpiMeters(Host host) throws SourceFault {
        return named(host, ACPI_METER);
    }

    /** The firmware's label for an ACPI meter, if it names a socket. */
    String label() {
        return host.lines(file("power1_oem_info"), SOCKET);
    }

    /** The socket that its label names. No such meter covers the node. */
    Optional<String> socket() {
        Matcher label = SOCKET.matcher(label());
        return label.matches() ? Optional.of(label.group(1)) : Optional.empty();
    }

    double watts() throws SourceFault {
        return host.number(file("power1_average")) / 1e6;
    }

    /** The name may be in one of the two folders and the attributes in the other. */
    private Path file(String name) {
        Path other = folder.endsWith("device")
                ? folder.resolveSibling(name)
                : folder.resolve("device").resolve(name);
        return !host.exists(folder.resolve(name)) && host.exists(other) ? other : folder.resolve(name);
    }
}
