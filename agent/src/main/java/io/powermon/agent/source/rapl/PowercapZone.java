package io.powermon.agent.source.rapl;

import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.Processor;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A powercap zone that counts towards CPU and memory: a package, or its DRAM.
 *
 * <p>Left out, because they overlap these: {@code core} and {@code uncore}, which lie inside the package;
 * {@code psys}; and every {@code intel-rapl-mmio} zone. DRAM is a subzone, but lies outside the package's figure.
 *
 * @param correction multiplies what the kernel shows
 */
record PowercapZone(Host host, String id, Path folder, long rangeMicrojoules, double correction) {
    private static final Pattern ZONE = Pattern.compile("intel-rapl(:\\p{XDigit}+){1,2}");
    private static final Pattern PACKAGE = Pattern.compile("package-(\\d+)(-die-\\d+)?");

    /** How far one counter can move between two reads a moment apart, on a busy node. */
    private static final long MIRROR_SKEW_MICROJOULES = 1_000_000;

    private static final Processor SAPPHIRE_RAPIDS = new Processor(Processor.Vendor.INTEL, 6, 143);

    // The largest 32-bit count, at 15.3 and at 61.035 microjoules.
    private static final long RANGE_OF_FIXED_UNIT = 65_712_999_613L;
    private static final long RANGE_OF_PACKAGE_UNIT = 262_143_328_850L;

    CounterValue read() throws SourceFault {
        return new CounterValue(id, corrected(host.number(folder.resolve("energy_uj"))), corrected(rangeMicrojoules));
    }

    private long corrected(long microjoules) {
        return Math.round((double) microjoules * correction);
    }

    static List<PowercapZone> survey(Host host) throws SourceFault {
        Processor processor = Processor.physical(host);
        Map<String, String> names = zoneNames(host);
        boolean diesMayMirror = processor.vendor() != Processor.Vendor.INTEL;
        Map<String, PowercapZone> firstDies = new HashMap<>();
        Map<String, PowercapZone> counted = new LinkedHashMap<>();
        for (var named : names.entrySet()) {
            Path folder = host.resolve("sys/class/powercap").resolve(named.getKey());
            Matcher socket = PACKAGE.matcher(named.getValue());
            if (socket.matches()) {
                PowercapZone zone = at(host, named.getValue(), folder);
                PowercapZone firstDie = firstDies.putIfAbsent(socket.group(1), zone);
                if (firstDie == null || !diesMayMirror || !zone.mirrors(firstDie)) {
                    counted.putIfAbsent(zone.id, zone);
                }
            } else if (named.getValue().equals("dram")) {
                String parent =
                        names.get(named.getKey().substring(0, named.getKey().lastIndexOf(':')));
                PowercapZone zone = at(host, requireNonNullElse(parent, named.getKey()) + "/dram", folder)
                        .withDramUnitOf(processor);
                counted.putIfAbsent(zone.id, zone);
            }
        }
        if (firstDies.isEmpty()) {
            throw SourceFault.absent(
                    "no RAPL package in powercap; load intel_rapl_msr (on AMD too), or intel_rapl_tpmi on Xeon 6 and later");
        }
        return List.copyOf(counted.values());
    }

    private static Map<String, String> zoneNames(Host host) throws SourceFault {
        Map<String, String> names = new LinkedHashMap<>();
        for (Path folder : host.list(host.resolve("sys/class/powercap"), ZONE)) {
            if (!host.exists(folder)) {
                throw new SourceFault(
                        SourceState.Denied,
                        "powercap's links dangle, because the container runtime masks them; run privileged and mount the host's whole /sys");
            }
            names.put(Host.name(folder), host.text(folder.resolve("name")));
        }
        return names;
    }

    private static PowercapZone at(Host host, String id, Path folder) {
        return new PowercapZone(
                host,
                id,
                folder,
                host.optionalNumber(folder.resolve("max_energy_range_uj")).orElse(CounterValue.UNKNOWN_RANGE),
                1);
    }

    /** Before Linux 6.1, Sapphire Rapids' DRAM was given the unit of earlier servers, which shows in its range. */
    private PowercapZone withDramUnitOf(Processor processor) {
        return processor.equals(SAPPHIRE_RAPIDS) && rangeMicrojoules == RANGE_OF_FIXED_UNIT
                ? new PowercapZone(
                        host, id, folder, rangeMicrojoules, (double) RANGE_OF_PACKAGE_UNIT / RANGE_OF_FIXED_UNIT)
                : this;
    }

    /**
     * Some kernels show an AMD socket's one counter once for each die. A mirror's value lies between two reads of the
     * original, however long this thread is kept waiting between them.
     */
    private boolean mirrors(PowercapZone original) throws SourceFault {
        long before = original.read().microjoules();
        long own = read().microjoules();
        long after = original.read().microjoules();
        boolean sinceBefore = own >= before - MIRROR_SKEW_MICROJOULES;
        boolean untilAfter = own <= after + MIRROR_SKEW_MICROJOULES;
        return after >= before ? sinceBefore && untilAfter : sinceBefore || untilAfter;
    }
}
