package io.powermon.agent.source.hwmon;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.Processor;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The socket counters of the amd_energy and zenergy drivers. They include the cores, and the driver hides wraps. */
public final class AmdEnergySource implements PowerSource {
    private static final Pattern DRIVER = Pattern.compile("amd_energy|zenergy");
    private static final Pattern LABEL = Pattern.compile("energy\\d+_label");

    private final Host host;

    /** Kept, because there is a label for each of several hundred cores. */
    private Map<String, Path> sockets = Map.of();

    public AmdEnergySource(Host host) {
        this.host = host;
    }

    @Override
    public String name() {
        return "amd-energy";
    }

    @Override
    public Reading read() throws SourceFault {
        try {
            if (sockets.isEmpty()) {
                sockets = findSockets();
            }
            List<CounterValue> counters = new ArrayList<>();
            for (var socket : sockets.entrySet()) {
                counters.add(
                        new CounterValue(socket.getKey(), host.number(socket.getValue()), CounterValue.UNKNOWN_RANGE));
            }
            return new Reading.Counters(counters);
        } catch (SourceFault fault) {
            sockets = Map.of();
            throw fault;
        }
    }

    private Map<String, Path> findSockets() throws SourceFault {
        Processor.physical(host);
        Map<String, Path> found = new TreeMap<>();
        for (Chip chip : Chip.named(host, DRIVER)) {
            for (Path file : host.list(chip.folder(), LABEL)) {
                String label = host.text(file);
                if (label.matches("Esocket\\d+")) {
                    found.putIfAbsent(label, file.resolveSibling(Host.name(file).replace("_label", "_input")));
                }
            }
        }
        if (found.isEmpty()) {
            throw SourceFault.absent("no amd_energy or zenergy driver");
        }
        return found;
    }
}
