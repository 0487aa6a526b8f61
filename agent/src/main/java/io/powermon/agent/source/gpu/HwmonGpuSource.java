package io.powermon.agent.source.gpu;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.PciGpu;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads every GPU that is not NVIDIA's from its hwmon files: amdgpu's power, and i915's and xe's energy counters. */
public final class HwmonGpuSource implements GpuSource {
    private static final Pattern ENERGY_LABEL = Pattern.compile("energy\\d+_label");
    private static final Pattern INTEL_LIMIT = Pattern.compile("power\\d+_(max|rated_max|cap|crit)");
    private static final Set<String> MI250 = Set.of("0x7408", "0x740c");

    /** Intel's register wraps in 4.4 minutes at 1 kW, and the kernel extends it only when it is read. */
    private static final Duration INTEL_LONGEST_PAUSE = Duration.ofMinutes(4);

    private final GpuInventory inventory;
    private final Host host;
    private final Map<String, PciGpu> seen = new TreeMap<>();
    private final Map<String, Double> limits = new HashMap<>();

    /** By the address of the second. A pair stays one when a read of either die fails. */
    private final Map<String, String> firstDies = new HashMap<>();

    public HwmonGpuSource(GpuInventory inventory) {
        this.inventory = inventory;
        host = inventory.host();
    }

    @Override
    public String name() {
        return "hwmon";
    }

    /** One that has left the bus stays, so that the sum shows as partial. */
    private synchronized List<PciGpu> gpus() {
        inventory.gpus(gpu -> gpu.vendor() != PciGpu.Vendor.NVIDIA).forEach(gpu -> seen.put(gpu.address(), gpu));
        return List.copyOf(seen.values());
    }

    @Override
    public List<String> expected() {
        return gpus().stream().map(PciGpu::address).toList();
    }

    @Override
    public List<GpuRead> read() {
        List<GpuRead> reads = new ArrayList<>();
        var partitions = new HwmonPartitions(host);
        boolean afterFirstDie = false;
        for (PciGpu gpu : gpus()) {
            GpuRead read = read(gpu, partitions.of(gpu));
            // An MI250 is two devices in a row. The first reports both dies, and the second nothing.
            if (afterFirstDie && isSecondDie(gpu, read)) {
                firstDies.putIfAbsent(gpu.address(), reads.get(reads.size() - 1).id());
            } else if (read instanceof GpuRead.Measured && !isSecondDie(gpu, read)) {
                firstDies.remove(gpu.address()); // it has power of its own after all
            }
            String firstDie = firstDies.get(gpu.address());
            if (firstDie != null) {
                reads.replaceAll(each ->
                        each instanceof GpuRead.Measured first && first.id().equals(firstDie)
                                ? withSecondDie(first, partitions.of(gpu))
                                : each);
                read = new GpuRead.Failed(
                        gpu.address(),
                        new SourceFault(SourceState.Standby, "its power is part of that of " + firstDie));
            }
            afterFirstDie = firstDie == null && MI250.contains(gpu.deviceId()) && !isUnsupported(read);
            reads.add(read);
        }
        return reads;
    }

    private static boolean isSecondDie(PciGpu gpu, GpuRead read) {
        return MI250.contains(gpu.deviceId())
                && (isUnsupported(read)
                        || (read instanceof GpuRead.Measured measured
                                && measured.reading() instanceof Reading.Gauge gauge
                                && gauge.watts() == 0));
    }

    private static boolean isUnsupported(GpuRead read) {
        return read instanceof GpuRead.Failed failed && failed.fault().state() == SourceState.Unsupported;
    }

    private static GpuRead withSecondDie(GpuRead.Measured first, List<GpuPartition> second) {
        return new GpuRead.Measured(
                first.id(),
                first.reading(),
                Stream.concat(first.partitions().stream().limit(1), second.stream())
                        .toList(),
                first.limitWatts(),
                first.enforcedLimitWatts(),
                null,
                null,
                false,
                null);
    }

    private GpuRead read(PciGpu gpu, List<GpuPartition> partitions) {
        if (gpu.isApu()) {
            return new GpuRead.Failed(
                    gpu.address(),
                    new SourceFault(SourceState.Standby, "it is an APU, whose power is part of the CPU's"));
        } else if (gpu.isAsleep()) {
            return new GpuRead.Asleep(gpu.address());
        }
        try {
            for (Path hwmon : gpu.hwmons()) {
                switch (host.optionalText(hwmon.resolve("name")).orElse("")) {
                    case "amdgpu" -> {
                        return readAmd(gpu, hwmon, partitions);
                    }
                    case "i915", "xe" -> {
                        return readIntel(gpu, hwmon, partitions);
                    }
                    default -> {} // such as i915_gt0, which is a part of the device
                }
            }
            if (!host.exists(gpu.folder())) {
                throw SourceFault.failing("it has left the bus; if it was removed on purpose, restart the agent");
            }
            if (gpu.isPassedThrough()) {
                throw SourceFault.absent("it is passed to a virtual machine, so the host cannot read it");
            }
            throw gpu.vendor() == PciGpu.Vendor.OTHER
                    ? SourceFault.unsupported("only GPUs of NVIDIA, AMD and Intel can be read")
                    : SourceFault.absent(
                            gpu.driver().isEmpty()
                                    ? "it has no driver; load amdgpu, i915 or xe"
                                    : "its driver " + gpu.driver() + " gives no power for it");
        } catch (SourceFault fault) {
            // amdgpu refuses a read if the GPU has just fallen asleep.
            return gpu.isAsleep() ? new GpuRead.Asleep(gpu.address()) : new GpuRead.Failed(gpu.address(), fault);
        }
    }

    private GpuRead readAmd(PciGpu gpu, Path hwmon, List<GpuPartition> partitions) throws SourceFault {
        Path power = Stream.of("power1_average", "power1_input")
                .map(hwmon::resolve)
                .filter(host::exists)
                .findFirst()
                .orElseThrow(() -> SourceFault.unsupported("amdgpu gives no power for it"));
        return new GpuRead.Measured(
                gpu.address(),
                new Reading.Gauge(host.number(power) / 1e6, ""),
                partitions,
                limit(gpu, List.of(hwmon.resolve("power1_cap"))),
                enforcedLimit(hwmon, "power1_cap"),
                null,
                host.optionalNumber(gpu.folder().resolve("gpu_busy_percent"))
                        .filter(percent -> percent >= 0 && percent <= 100)
                        .map(percent -> percent / 100.0)
                        .orElse(null),
                false,
                null);
    }

    /** The card's counter holds the package's, so they are never added. i915 and old xe have one counter with no label. */
    private GpuRead readIntel(PciGpu gpu, Path hwmon, List<GpuPartition> partitions) throws SourceFault {
        Map<String, Path> byLabel = new HashMap<>();
        for (Path label : host.list(hwmon, ENERGY_LABEL)) {
            byLabel.put(host.text(label), hwmon.resolve(Host.name(label).replace("_label", "_input")));
        }
        Path energy = byLabel.getOrDefault("card", byLabel.getOrDefault("pkg", hwmon.resolve("energy1_input")));
        long microjoules = host.number(energy);
        // An Arc B580 can list the card's counter, and leave it at 0.
        if (microjoules == 0 && byLabel.containsKey("pkg")) {
            energy = byLabel.get("pkg");
            microjoules = host.number(energy);
        }
        var counter = new CounterValue(Host.name(energy), microjoules, CounterValue.UNKNOWN_RANGE);
        return new GpuRead.Measured(
                gpu.address(),
                new Reading.Counters(List.of(counter), "", null),
                partitions,
                limit(gpu, host.optionalList(hwmon, INTEL_LIMIT)),
                enforcedLimit(hwmon, "power1_max", "power2_max"), // the card's sustained limit, or the package's
                null,
                null,
                false,
                INTEL_LONGEST_PAUSE);
    }

    /** From the first of these files that has one. */
    private @Nullable Double enforcedLimit(Path hwmon, String... names) {
        return Stream.of(names)
                .flatMap(name -> host.optionalNumber(hwmon.resolve(name)).stream())
                .filter(microwatts -> GpuRead.isPossibleLimit(microwatts / 1e6))
                .findFirst()
                .map(microwatts -> microwatts / 1e6)
                .orElse(null);
    }

    /** The highest that any of these files has held. */
    private @Nullable Double limit(PciGpu gpu, List<Path> files) {
        files.stream()
                .flatMap(file -> host.optionalNumber(file).stream())
                .filter(microwatts -> GpuRead.isPossibleLimit(microwatts / 1e6))
                .forEach(microwatts -> limits.merge(gpu.address(), microwatts / 1e6, Math::max));
        return limits.get(gpu.address());
    }
}
