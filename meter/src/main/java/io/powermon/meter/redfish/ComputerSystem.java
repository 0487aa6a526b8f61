package io.powermon.meter.redfish;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.SystemIdentity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What discovery needs of a system, and the choice among a BMC's systems. */
record ComputerSystem(String path, @Nullable String uuid, boolean off, List<String> chassis) {
    static ComputerSystem of(Resource system) throws MeterFault {
        return new ComputerSystem(
                system.path(),
                SystemIdentity.comparable(system.text("/UUID")),
                system.text("/PowerState").equalsIgnoreCase("Off"),
                system.links("/Links/Chassis"));
    }

    /** NVIDIA's GPU board is a system and chassis of its own, whose total leaves the host out. */
    static boolean isHost(String path) {
        return !Links.lastSegment(path).startsWith("HGX_");
    }

    /**
     * Returns the system with the expected UUID, or else all that cannot be ruled out.
     *
     * @param expected as {@link SystemIdentity#comparable} gives it
     */
    static List<ComputerSystem> candidates(List<ComputerSystem> systems, @Nullable String expected) throws MeterFault {
        List<ComputerSystem> matching =
                systems.stream().filter(system -> system.has(expected)).toList();
        if (!matching.isEmpty()) {
            return matching;
        }
        if (expected != null && systems.stream().anyMatch(system -> SystemIdentity.canRuleOut(system.uuid))) {
            throw new MeterFault(
                    Cause.WrongSystem,
                    "no system of this BMC has the node's UUID; the address is another machine's, so correct it");
        }
        return systems;
    }

    boolean linksTo(Chassis one) {
        return chassis.stream().map(Links::withoutSlash).anyMatch(one.path()::equals);
    }

    private boolean has(@Nullable String expected) {
        return expected != null && expected.equals(uuid);
    }

    SystemIdentity identity(@Nullable String expected) {
        return new SystemIdentity(Links.withoutSlash(path), uuid, has(expected));
    }
}
