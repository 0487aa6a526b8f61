package io.powermon.agent.source.rapl;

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
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RAPL from the registers themselves, for kernels without powercap. It reads one CPU of each package. */
public final class MsrSource implements PowerSource {
    private static final Pattern CPU = Pattern.compile("cpu\\d{1,5}");
    private static final int READS_PER_SURVEY = 60;

    private final Host host;
    private final Registers registers;
    private @Nullable Survey survey;
    private int readsUntilSurvey;

    private record Survey(MsrLayout layout, Map<String, Integer> cpuOfPackage) {}

    public MsrSource(Host host, Registers registers) {
        this.host = host;
        this.registers = registers;
    }

    @Override
    public String name() {
        return "msr";
    }

    @Override
    public Reading read() throws SourceFault {
        try {
            if (survey == null || --readsUntilSurvey <= 0) {
                survey = survey();
                readsUntilSurvey = READS_PER_SURVEY;
            }
            List<CounterValue> counters = new ArrayList<>();
            for (var socket : survey.cpuOfPackage.entrySet()) {
                try (Registers.Session session = registers.open(socket.getValue())) {
                    counters.addAll(readPackage(session, survey.layout, socket.getKey()));
                }
            }
            return new Reading.Counters(counters);
        } catch (SourceFault fault) {
            survey = null;
            throw fault;
        }
    }

    private static List<CounterValue> readPackage(Registers.Session session, MsrLayout layout, String id)
            throws SourceFault {
        long units = session.read(layout.unitsRegister()).orElse(0);
        OptionalLong count = session.read(layout.packageRegister());
        if (units == 0 || count.isEmpty()) {
            throw SourceFault.unsupported("the processor has no RAPL registers; virtual machines hide them");
        }
        CounterValue whole = counter(id, count.getAsLong(), layout.packageMicrojoulesPerCount(units));
        OptionalLong dram = layout.dramRegister().isPresent()
                ? session.read(layout.dramRegister().getAsLong())
                : OptionalLong.empty();
        return dram.isEmpty()
                ? List.of(whole)
                : List.of(whole, counter(id + "/dram", dram.getAsLong(), layout.dramMicrojoulesPerCount(units)));
    }

    /** The low 32 bits are the counter. */
    private static CounterValue counter(String id, long register, double microjoulesPerCount) {
        return new CounterValue(
                id,
                Math.round((double) (register & 0xFFFF_FFFFL) * microjoulesPerCount),
                Math.round(0x1p32 * microjoulesPerCount));
    }

    private Survey survey() throws SourceFault {
        Processor processor = Processor.physical(host);
        MsrLayout layout = MsrLayout.of(processor);
        Map<String, Integer> cpuOfPackage = new TreeMap<>();
        for (Path cpu : host.list(host.resolve("sys/devices/system/cpu"), CPU)) {
            // An offline CPU has no topology. Intel's dies count separately; AMD's share their socket's counter.
            Optional<Long> socket = host.optionalNumber(cpu.resolve("topology/physical_package_id"));
            long die = processor.vendor() == Processor.Vendor.INTEL
                    ? host.optionalNumber(cpu.resolve("topology/die_id")).orElse(0L)
                    : 0;
            socket.ifPresent(id -> cpuOfPackage.merge(
                    "package-" + id + (die > 0 ? "-die-" + die : ""),
                    Integer.parseInt(Host.name(cpu).substring(3)),
                    Math::min));
        }
        if (cpuOfPackage.isEmpty()) {
            throw SourceFault.absent("no CPU topology under " + host.resolve("sys/devices/system/cpu")
                    + "; mount the host's whole /sys");
        }
        return new Survey(layout, cpuOfPackage);
    }
}
