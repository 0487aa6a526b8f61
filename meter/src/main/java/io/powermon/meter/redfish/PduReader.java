package io.powermon.meter.redfish;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the rack PDUs or power shelves at one address, and adds them up: one controller may serve a chain of them. */
final class PduReader {
    private static final long REDISCOVERY_NANOS = Duration.ofMinutes(10).toNanos();
    private static final String SHELF_INPUT_SENSOR = "power_chassis_input_power";

    private final @Nullable String path;
    private List<Part> parts = List.of();
    private int inlets;
    private long discoveredNanos;

    private record Part(String path, Property property) {}

    PduReader(@Nullable String path) {
        this.path = path;
    }

    static boolean isPdu(RedfishClient client, Resource root) throws MeterFault {
        if (!equipment(client, root, "/RackPDUs").isEmpty()) {
            return true;
        }
        String systems = root.link("/Systems");
        if (!equipment(client, root, "/PowerShelves").isEmpty()) {
            return client.members(systems).isEmpty(); // a server's BMC may list its rack's shelves
        }
        return systems == null && !shelfInput(client, root).isEmpty();
    }

    private static List<String> equipment(RedfishClient client, Resource root, String kind) throws MeterFault {
        return client.members(client.find(root.link("/PowerEquipment")).link(kind));
    }

    /** Never both kinds, since a rack PDU may feed the shelves. */
    private static List<String> list(RedfishClient client, Resource root) throws MeterFault {
        for (String kind : List.of("/RackPDUs", "/PowerShelves")) {
            List<String> units = equipment(client, root, kind);
            if (!units.isEmpty()) {
                return units;
            }
        }
        return shelfInput(client, root);
    }

    /** Lite-On's shelf has no PowerEquipment: it is the only chassis, and a sensor has its total. */
    private static List<String> shelfInput(RedfishClient client, Resource root) throws MeterFault {
        List<String> chassis = client.members(root.link("/Chassis"));
        if (chassis.size() != 1) {
            return List.of();
        }
        return client.members(client.find(chassis.get(0)).link("/Sensors")).stream()
                .filter(sensor -> Links.lastSegment(sensor).equals(SHELF_INPUT_SENSOR))
                .toList();
    }

    boolean isDiscovered(long nowNanos) {
        return !parts.isEmpty() && nowNanos - discoveredNanos < REDISCOVERY_NANOS;
    }

    Sample discover(RedfishClient client, Resource root, long nowNanos) throws MeterFault {
        parts = List.of();
        List<Part> found = new ArrayList<>();
        inlets = 0;
        for (String unit : path != null ? List.of(path) : list(client, root)) {
            Resource pdu = client.get(unit);
            List<String> mains = client.members(pdu.link("/Mains"));
            found.addAll(partsOf(client, pdu, mains));
            inlets += Math.max(1, mains.size());
        }
        if (found.isEmpty()) {
            throw new MeterFault(Cause.NoReading, "it lists no rack PDU or power shelf; use SNMP, or give a path");
        }
        parts = found;
        discoveredNanos = nowNanos;
        return read(client);
    }

    /** Never branches or outlets, which are parts of the mains. */
    private static List<Part> partsOf(RedfishClient client, Resource pdu, List<String> mains) throws MeterFault {
        for (Resource resource : List.of(pdu, client.find(pdu.link("/Metrics")))) {
            for (Property property : List.of(Property.POWER_WATTS, Property.SENSOR)) {
                if (property.watts(resource) != null) {
                    return List.of(new Part(resource.path(), property));
                }
            }
        }
        if (mains.isEmpty()) {
            throw noReading(pdu.path());
        }
        return mains.stream()
                .map(circuit -> new Part(circuit, Property.POWER_WATTS))
                .toList();
    }

    Sample read(RedfishClient client) throws MeterFault {
        Map<String, Double> wattsByPart = new LinkedHashMap<>();
        Double energy = 0.0;
        for (Part part : parts) {
            Resource resource = client.find(part.path);
            Double watts = part.property.watts(resource);
            if (watts == null || watts < 0) {
                parts = List.of();
                throw noReading(part.path);
            }
            Double counter = resource.number("/EnergykWh/Reading");
            wattsByPart.put(Links.withoutSlash(part.path), watts);
            energy = energy == null || counter == null || counter < 0 ? null : (Double) (energy + counter);
        }
        Part first = parts.get(0);
        String source = Links.withoutSlash(first.path) + " " + first.property.label()
                + (parts.size() > 1 ? ", and " + (parts.size() - 1) + " more" : "");
        String choice = path != null
                ? "the path was given"
                : first.path.contains("/Mains/")
                        ? "the PDU has no total, so its mains are added up"
                        : "it is each unit's own total";
        return Sample.ofPdu(wattsByPart, inlets, source, choice, energy);
    }

    private static MeterFault noReading(String path) {
        return new MeterFault(
                Cause.NoReading, path + " has no power reading; check that the PDU is metered, or use SNMP");
    }
}
