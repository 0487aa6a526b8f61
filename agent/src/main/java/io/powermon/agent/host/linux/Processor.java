package io.powermon.agent.host.linux;

import io.powermon.energy.reading.SourceFault;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The first processor in {@code /proc/cpuinfo}. */
public record Processor(Vendor vendor, int family, int model) {
    private static final Pattern FIELDS = Pattern.compile("(vendor_id|cpu family|model|flags)\\s*:.*");

    public enum Vendor {
        INTEL,
        AMD,
        UNKNOWN
    }

    /** Refuses a virtual one: a hypervisor that shows energy counters at all shows those of the host. */
    public static Processor physical(Host host) throws SourceFault {
        String cpuinfo = host.lines(host.resolve("proc/cpuinfo"), FIELDS);
        if (List.of(field(cpuinfo, "flags", ".*").orElse("").split(" ", -1)).contains("hypervisor")) {
            throw SourceFault.unsupported("this is a virtual machine, so any energy counters are its host's");
        }
        Vendor vendor = switch (field(cpuinfo, "vendor_id", "\\w+").orElse("")) {
            case "GenuineIntel" -> Vendor.INTEL;
            case "AuthenticAMD", "HygonGenuine" -> Vendor.AMD;
            default -> Vendor.UNKNOWN;
        };
        return new Processor(vendor, number(cpuinfo, "cpu family"), number(cpuinfo, "model"));
    }

    private static int number(String cpuinfo, String name) {
        return field(cpuinfo, name, "\\d{1,6}").map(Integer::parseInt).orElse(-1);
    }

    private static Optional<String> field(String cpuinfo, String name, String value) {
        Matcher line =
                Pattern.compile("(?m)^" + name + "\\s*:\\s*(" + value + ")").matcher(cpuinfo);
        return line.find() ? Optional.of(line.group(1)) : Optional.empty();
    }
}
