package io.powermon.meter.redfish;

import static java.util.Objects.requireNonNull;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a server's system, and the one resource that has its whole power. It never adds up chassis. */
final class ServerDiscovery {
    private static final Pattern SYSTEM_PATH = Pattern.compile("/redfish/v1/Systems/[^/]+/?");

    private final RedfishClient client;
    private final Resource root;
    private final @Nullable String expectedUuid;
    private final Map<String, Chassis> chassisByPath = new HashMap<>();
    private final Map<String, ComputerSystem> systemsByPath = new HashMap<>();
    private List<String> hosts = List.of();

    /** A host that is off may have no total, and a path that was given may have no system. */
    record Result(@Nullable ComputerSystem system, ServerTotal.@Nullable Found found) {}

    private interface Finder {
        Optional<ServerTotal.Found> in(Chassis chassis) throws MeterFault;
    }

    ServerDiscovery(RedfishClient client, Resource root, @Nullable String expectedUuid) {
        this.client = client;
        this.root = root;
        this.expectedUuid = expectedUuid;
    }

    Result discover(@Nullable String path) throws MeterFault {
        hosts = client.members(root.link("/Systems")).stream()
                .filter(ComputerSystem::isHost)
                .toList();
        boolean namesSystem = path != null && SYSTEM_PATH.matcher(path).matches();
        List<ComputerSystem> systems = new ArrayList<>();
        for (String host : namesSystem ? List.of(requireNonNull(path)) : hosts) {
            systems.add(system(host));
        }
        systems = ComputerSystem.candidates(systems, expectedUuid);
        if (path != null && !namesSystem) {
            return at(path, systems);
        }
        if (systems.isEmpty()) {
            throw new MeterFault(
                    Cause.NoReading, "it lists no system; check that the address is a server's BMC, or give a path");
        }
        if (systems.size() > 1) {
            throw ambiguous(
                    "systems, and no UUID tells them apart",
                    systems.stream().map(ComputerSystem::path).toList());
        }
        ComputerSystem system = systems.get(0);
        try {
            Optional<ServerTotal.Found> found =
                    search(system, chassis -> chassis.findServersTotal(client, hasOneSystem()));
            if (found.isEmpty()) {
                found = search(system, chassis -> chassis.findServersAverage(client));
            }
            return result(system, found, "no chassis of " + system.path());
        } catch (MeterFault e) {
            if (system.off() && (e.cause() == Cause.Ambiguous || e.cause() == Cause.BadReply)) {
                return new Result(system, null);
            }
            throw e;
        }
    }

    private boolean hasOneSystem() {
        return hosts.size() <= 1;
    }

    private ComputerSystem system(String path) throws MeterFault {
        if (!systemsByPath.containsKey(path)) {
            systemsByPath.put(path, ComputerSystem.of(client.get(path)));
        }
        return requireNonNull(systemsByPath.get(path));
    }

    private Result at(String path, List<ComputerSystem> systems) throws MeterFault {
        Resource resource = client.get(path);
        Optional<ServerTotal.Found> found = Chassis.in(resource, Property.values());
        if (found.isEmpty()) {
            found = Chassis.of(resource).findTotal(client, hasOneSystem());
        }
        if (found.isEmpty()) {
            found = Chassis.of(resource).findServersAverage(client);
        }
        List<ComputerSystem> named = systems.stream()
                .filter(system ->
                        systems.size() == 1 || (path + "/").contains("/" + Links.lastSegment(system.path()) + "/"))
                .toList();
        return result(
                named.size() == 1 ? named.get(0) : null,
                found.map(total -> new ServerTotal.Found(total.total(), total.watts(), "the path was given")),
                "nothing at " + path);
    }

    private static Result result(@Nullable ComputerSystem system, Optional<ServerTotal.Found> found, String subject)
            throws MeterFault {
        if (found.isEmpty() && (system == null || !system.off())) {
            throw new MeterFault(
                    Cause.NoReading,
                    subject
                            + " has a whole-node reading, and possible parts or enclosures do not count; check the BMC's licence and supplies, or set readingPath");
        }
        return new Result(system, found.orElse(null));
    }

    private Optional<ServerTotal.Found> search(ComputerSystem system, Finder finder) throws MeterFault {
        Set<String> tried = new HashSet<>();
        String path = Links.withoutSlash(system.path());
        Optional<ServerTotal.Found> found =
                among(read(system.chassis()), path, tried, finder, "the system links to this chassis");
        if (found.isPresent()) {
            return found;
        }
        List<Chassis> all = allChassis();
        found = among(
                all.stream().filter(chassis -> chassis.systems().contains(path)).toList(),
                path,
                tried,
                finder,
                "this chassis links to the system");
        if (found.isPresent()) {
            return found;
        }
        List<Chassis> unclaimed =
                all.stream().filter(chassis -> chassis.systems().isEmpty()).toList();
        if (hasOneSystem() && all.size() == 1) {
            return among(unclaimed, path, tried, finder, "it is the only chassis");
        }
        return among(
                unclaimed.stream()
                        .filter(chassis -> Links.lastSegment(chassis.path()).equals(Links.lastSegment(path)))
                        .toList(),
                path,
                tried,
                finder,
                "this chassis has the system's Id");
    }

    private List<Chassis> allChassis() throws MeterFault {
        return read(client.members(root.link("/Chassis")));
    }

    private List<Chassis> read(List<String> paths) throws MeterFault {
        List<Chassis> chassis = new ArrayList<>();
        for (String path : paths) {
            if (ComputerSystem.isHost(path)) {
                if (!chassisByPath.containsKey(path)) {
                    chassisByPath.put(path, Chassis.of(client.find(path)));
                }
                chassis.add(requireNonNull(chassisByPath.get(path)));
            }
        }
        return chassis;
    }

    private Optional<ServerTotal.Found> among(
            List<Chassis> equals, String system, Set<String> tried, Finder finder, String why) throws MeterFault {
        Map<String, ServerTotal.Found> totals = new LinkedHashMap<>();
        for (Chassis chassis : equals) {
            if (chassis.systems().size() <= 1 && tried.add(chassis.path())) {
                Optional<ServerTotal.Found> found = finder.in(chassis);
                if (found.isPresent() && !coversMoreThan(system, chassis)) {
                    totals.put(chassis.path(), found.get());
                }
            }
        }
        if (totals.size() > 1) {
            throw ambiguous("chassis with a total", List.copyOf(totals.keySet()));
        }
        return totals.values().stream()
                .findFirst()
                .map(found -> new ServerTotal.Found(found.total(), found.watts(), why + "; " + found.why()));
    }

    /** An enclosure has the sum of its servers. Firmware gives the links between them in either direction, or in both. */
    private boolean coversMoreThan(String system, Chassis chassis) throws MeterFault {
        boolean unclaimed = chassis.systems().isEmpty();
        // Otherwise it names one system and is no enclosure, which spares a large service the requests.
        boolean inDoubt = unclaimed || chassis.type().matches("Enclosure|Rack");
        for (String host : hosts) {
            String other = Links.withoutSlash(host);
            if (!other.equals(system)
                    && (chassis.systems().contains(other)
                            || (inDoubt && system(host).linksTo(chassis)))) {
                return true;
            }
        }
        for (Chassis inner : inDoubt ? allChassis() : chassisByPath.values()) {
            boolean isServersOwn = inner.systems().equals(List.of(system)) && !inner.isPart();
            if (chassis.holdsAsServer(inner) || (unclaimed && isServersOwn)) {
                return true;
            }
        }
        return false;
    }

    private static MeterFault ambiguous(String what, List<String> paths) {
        return new MeterFault(
                Cause.Ambiguous,
                "it has %d %s; give the path of one, such as %s or %s"
                        .formatted(paths.size(), what, paths.get(0), paths.get(1)));
    }
}
