package io.powermon.agent.source.hwmon;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The total of each socket of an NVIDIA processor. Its rails' meters lie inside it; the module's adds a GPU. */
public record GraceSource(Host host) implements PowerSource {
    private static final Pattern TOTAL = Pattern.compile("(?i)(grace|total)( input)? power( in uW)? socket \\d+");

    @Override
    public String name() {
        return "grace";
    }

    @Override
    public Responder responder() {
        return Responder.FIRMWARE;
    }

    @Override
    public Reading read() throws SourceFault {
        Map<String, List<Chip>> sockets = new TreeMap<>();
        for (Chip meter : Chip.acpiMeters(host)) {
            meter.socket()
                    .ifPresent(socket -> sockets.computeIfAbsent(socket, first -> new ArrayList<>())
                            .add(meter));
        }
        if (sockets.isEmpty()) {
            throw SourceFault.absent("no Grace meters");
        }
        double watts = 0;
        var labels = new StringJoiner(" + ");
        for (var socket : sockets.entrySet()) {
            Chip total = socket.getValue().stream()
                    .filter(meter -> TOTAL.matcher(meter.label()).matches())
                    .findFirst()
                    .orElseThrow(() ->
                            SourceFault.unsupported("socket " + socket.getKey() + " has no meter for its total power"));
            double socketWatts = total.watts();
            Plausibility.checkWatts(socketWatts, Component.CpuAndMemory); // a dead socket's 0 would hide in the sum
            watts += socketWatts;
            labels.add(total.label());
        }
        return new Reading.Gauge(watts, labels.toString());
    }
}
