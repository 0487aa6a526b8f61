package io.powermon.agent.source.gpu.nvml;

import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one NVIDIA GPU within a session, and remembers what does not change between sessions. */
final class NvidiaGpu {
    private static final Pattern MODULE_WITH_CPU = Pattern.compile("\\bG[HB]\\d{2,3}\\b");
    private static final int MAX_MIG_SLOTS = 64;
    private static final Duration LONGEST_UPTIME = Duration.ofDays(3650);

    private final String uuid;
    private final String address;
    private final boolean onModuleWithCpu;
    private @Nullable Double limitWatts;

    private interface Call<T> {
        T get() throws NvmlError;
    }

    NvidiaGpu(String uuid, Nvml.Device device) {
        this.uuid = uuid;
        address = optional(device::address).orElse(uuid);
        onModuleWithCpu =
                MODULE_WITH_CPU.matcher(optional(device::name).orElse("")).find();
    }

    String uuid() {
        return uuid;
    }

    String address() {
        return address;
    }

    GpuRead read(Nvml.Device device, MonotonicClock clock) {
        try {
            // Grace Hopper's counter covers its CPU too.
            Optional<Double> alone = onModuleWithCpu ? optional(device::wattsOfGpuAlone) : Optional.empty();
            Reading reading = alone.isPresent() ? new Reading.Gauge(alone.get(), "") : counterOrPower(device, clock);
            boolean includesCpu = onModuleWithCpu && alone.isEmpty();
            Optional<Double> enforced = optional(device::limitWatts).filter(GpuRead::isPossibleLimit);
            enforced.ifPresent(watts -> limitWatts = Math.max(watts, requireNonNullElse(limitWatts, 0.0)));
            return new GpuRead.Measured(
                    uuid,
                    reading,
                    partitions(device),
                    includesCpu ? null : limitWatts,
                    enforced.orElse(null),
                    optional(device::throttledSeconds)
                            .filter(seconds -> seconds >= 0 && seconds < LONGEST_UPTIME.toSeconds())
                            .orElse(null),
                    optional(device::utilizationPercent)
                            .filter(percent -> percent <= 100)
                            .map(percent -> percent / 100.0)
                            .orElse(null),
                    includesCpu,
                    null);
        } catch (NvmlError e) {
            return new GpuRead.Failed(uuid, e.fault());
        }
    }

    /** The two can disagree widely, so a counter that fails is a gap, and only a GPU that has none is asked for power. */
    private static Reading counterOrPower(Nvml.Device device, MonotonicClock clock) throws NvmlError {
        try {
            long millijoules = device.millijoules();
            // The rest of a session takes a varying time, so its end would give a wrong interval, and wrong watts.
            long readMillis = clock.nanos() / 1_000_000;
            long microjoules = millijoules < 0 || millijoules > Long.MAX_VALUE / 1000 ? -1 : millijoules * 1000;
            return new Reading.Counters(
                    List.of(new CounterValue("the GPU", microjoules, CounterValue.UNKNOWN_RANGE)), "", readMillis);
        } catch (NvmlError e) {
            if (e.code() != NvmlError.NOT_SUPPORTED && e.code() != NvmlLibrary.FUNCTION_NOT_FOUND) {
                throw e;
            }
            return new Reading.Gauge(device.watts(), "");
        }
    }

    /** Empty if the MIG instances cannot be listed, since their sizes are then unknown. */
    private List<GpuPartition> partitions(Nvml.Device device) {
        String minor = optional(device::minor).map(String::valueOf).orElse("?");
        List<GpuPartition> instances = new ArrayList<>();
        try {
            long slots = optional(device::isInMigMode).orElse(false) ? Math.min(MAX_MIG_SLOTS, device.migSlots()) : 0;
            for (int slot = 0; slot < slots; slot++) {
                migInstance(device, slot, minor).ifPresent(instances::add);
            }
        } catch (NvmlError e) {
            return List.of();
        }
        return instances.isEmpty()
                ? List.of(new GpuPartition(Set.of(uuid, "nvidia" + minor, "gpu-" + minor), 1))
                : instances;
    }

    private static Optional<GpuPartition> migInstance(Nvml.Device device, int slot, String minor) throws NvmlError {
        try {
            Nvml.Device instance = device.migInstance(slot);
            Nvml.MigSize size = instance.migSize();
            Set<String> names = Set.of(
                    instance.uuid(),
                    "nvidia" + minor + "/gi" + instance.gpuInstanceId(),
                    "gpu-" + minor + "-mig-" + size.slices() + "g");
            return Optional.of(new GpuPartition(names, Math.max(1, size.multiprocessors())));
        } catch (NvmlError e) {
            if (e.code() == NvmlError.NOT_FOUND) {
                return Optional.empty(); // an empty slot
            }
            throw e;
        }
    }

    private static <T> Optional<T> optional(Call<T> call) {
        try {
            return Optional.of(call.get());
        } catch (NvmlError e) {
            return Optional.empty();
        }
    }
}
