package io.powermon.agent.source.hwmon;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.List;

/**
 * The ACPI power meter, which covers the node.
 *
 * @param ipmiDevices if one of these exists the meter is left alone: it usually asks the same BMC, and can block in a
 *     way that no signal ends
 */
public record AcpiMeterSource(Host host, List<Path> ipmiDevices) implements PowerSource {
    @Override
    public String name() {
        return "acpi";
    }

    @Override
    public Responder responder() {
        return Responder.FIRMWARE;
    }

    @Override
    public Reading read() throws SourceFault {
        if (ipmiDevices.stream().anyMatch(host::exists)) {
            throw new SourceFault(
                    SourceState.Disabled, "not used beside an IPMI device, unless the hwmon mode is Acpi");
        }
        List<Chip> meters = Chip.acpiMeters(host).stream()
                .filter(meter -> meter.socket().isEmpty())
                .toList();
        if (meters.isEmpty()) {
            throw SourceFault.absent("no ACPI meter for the node; it needs firmware support and acpi_power_meter");
        }
        if (meters.size() > 1) {
            throw SourceFault.unsupported(meters.size() + " ACPI meters, and nothing says which covers the node");
        }
        return new Reading.Gauge(meters.get(0).watts(), "ACPI power meter");
    }
}
