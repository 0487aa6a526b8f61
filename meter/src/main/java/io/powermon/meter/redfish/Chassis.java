package io.powermon.meter.redfish;

import io.powermon.energy.Component;
import io.powermon.meter.device.MeterFault;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What discovery needs of a chassis, and the search for a total in it. */
record Chassis(
        String path,
        List<String> systems,
        String type,
        @Nullable String containedBy,
        List<String> contains,
        @Nullable String power,
        @Nullable String environmentMetrics,
        @Nullable String sensors,
        @Nullable String powerSubsystem) {
    /** Only by name, and never the largest: some sensors are limits. */
    private static final List<String> TOTAL_SENSORS =
            List.of("PWR_SYSTEM", "ChassisVoltageRegulator0InputPower", "total_power", "power_total_power");

    /** The types that Redfish defines as a piece of a machine, or as an add-on to one. */
    private static final Set<String> PART_TYPES =
            Set.of("Component", "Module", "Card", "Zone", "Expansion", "Sidecar", "StorageEnclosure", "IPBasedDrive");

    static Chassis of(Resource chassis) throws MeterFault {
        String container = chassis.link("/Links/ContainedBy");
        return new Chassis(
                Links.withoutSlash(chassis.path()),
                chassis.links("/Links/ComputerSystems").stream()
                        .filter(ComputerSystem::isHost)
                        .map(Links::withoutSlash)
                        .distinct()
                        .toList(),
                chassis.text("/ChassisType"),
                container == null ? null : Links.withoutSlash(container),
                chassis.links("/Links/Contains").stream()
                        .map(Links::withoutSlash)
                        .toList(),
                chassis.link("/Power"),
                chassis.link("/EnvironmentMetrics"),
                chassis.link("/Sensors"),
                chassis.link("/PowerSubsystem"));
    }

    boolean isPart() {
        return PART_TYPES.contains(type);
    }

    /** One server of an enclosure that takes several. */
    private boolean isSled() {
        return type.matches("Blade|Sled|Cartridge");
    }

    /** The type Rack alone says nothing: Cisco gives it to single servers. */
    boolean holdsAsServer(Chassis inner) {
        return (path.equals(inner.containedBy) || contains.contains(inner.path))
                && (inner.isSled() || (type.equals("Rack") && inner.type.equals("RackMount")));
    }

    /** A part's readings are its own. But some baseboards list an entry for the whole server, and name it so. */
    Optional<ServerTotal.Found> findServersTotal(RedfishClient client, boolean onlySystem) throws MeterFault {
        if (!isPart()) {
            return findTotal(client, onlySystem);
        }
        Resource resource = client.find(power);
        return new PowerControl(resource).namesServer() ? in(resource, Property.POWER_CONTROL) : Optional.empty();
    }

    Optional<ServerTotal.Found> findServersAverage(RedfishClient client) throws MeterFault {
        Resource resource = client.find(power);
        return !isPart() || new PowerControl(resource).namesServer()
                ? in(resource, Property.AVERAGE)
                : Optional.empty();
    }

    /** Returns the first kind of total that has a believable number. */
    Optional<ServerTotal.Found> findTotal(RedfishClient client, boolean onlySystem) throws MeterFault {
        Optional<ServerTotal.Found> found =
                in(client.find(power), Property.POWER_CONTROL, Property.FUJITSU, Property.INSPUR);
        if (found.isEmpty()) {
            Resource metrics = client.find(environmentMetrics);
            if (!PowerControl.namesPart(Links.lastSegment(metrics.text("/PowerWatts/DataSourceUri")))) {
                found = in(metrics, Property.POWER_WATTS);
            }
        }
        if (found.isEmpty()) {
            found = amongSensors(client);
        }
        if (found.isEmpty() && onlySystem && containedBy == null && !isSled()) {
            String collection = client.find(powerSubsystem).link("/PowerSupplies");
            if (collection != null) {
                var supplies = new ServerTotal.Supplies(collection);
                found = believable(
                        supplies, supplies.watts(client), "it has no total, and every supply gives its input");
            }
        }
        return found;
    }

    private Optional<ServerTotal.Found> amongSensors(RedfishClient client) throws MeterFault {
        for (String sensor : client.members(sensors)) {
            if (TOTAL_SENSORS.contains(Links.lastSegment(sensor))) {
                Optional<ServerTotal.Found> found = in(client.find(sensor), Property.SENSOR);
                if (found.isPresent()) {
                    return found;
                }
            }
        }
        return Optional.empty();
    }

    static Optional<ServerTotal.Found> in(Resource resource, Property... properties) {
        return Stream.of(properties)
                .flatMap(
                        property -> believable(
                                new ServerTotal.Single(resource.path(), property),
                                property.watts(resource),
                                why(property))
                                .stream())
                .findFirst();
    }

    private static String why(Property property) {
        return switch (property) {
            case POWER_CONTROL, LIKELIEST_POWER_CONTROL -> "Power has an entry for the whole node";
            case FUJITSU, INSPUR -> "Power has the vendor's total, and no standard one";
            case POWER_WATTS, INPUT_POWER_WATTS -> "Power has no total, and EnvironmentMetrics has";
            case AVERAGE -> "Power had no present reading, so its average counts while that lasts";
            case SENSOR -> "only a sensor with a known name has the total";
        };
    }

    private static Optional<ServerTotal.Found> believable(ServerTotal total, @Nullable Double watts, String why) {
        return watts != null && watts >= Component.Node.minWatts() && watts <= Component.Node.maxWatts()
                ? Optional.of(new ServerTotal.Found(total, watts, why))
                : Optional.empty();
    }
}
