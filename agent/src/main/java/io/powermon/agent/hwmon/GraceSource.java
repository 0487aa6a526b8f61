package io.powermon.agent.hwmon;

import io.powermon.agent.linux.Host;
import io.powermon.agent.plausibility.Plausibility;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.Reading;
import io.powermon.agent.source.SourceFault;
import java.util.Map;
import java.util.TreeMap;

/** NVIDIA Grace's meter for each socket. The CPU and SysIO meters lie inside it; the module's adds a GPU. */
public record GraceSource(Host host) implements PowerSource {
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
        Map<String, Chip> sockets = new TreeMap<>();
        for (Chip meter : Chip.acpiMeters(host)) {
            String label = meter.label();
            if (label.startsWith("Grace Power Socket ")) {
                sockets.putIfAbsent(label, meter);
            }
        }
        if (sockets.isEmpty()) {
            throw SourceFault.absent("no Grace meters");
        }
        double watts = 0;
        for (Chip socket : sockets.values()) {
            double socketWatts = socket.watts();
            Plausibility.checkWatts(socketWatts); // a dead socket's 0 would hide in the sum
            watts += socketWatts;
        }
        return new Reading.Gauge(watts, String.join(" + ", sockets.keySet()));
    }
}
