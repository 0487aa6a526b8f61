package io.powermon.agent.source.gpu.nvml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.powermon.energy.Printable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The calls of one loaded {@code libnvidia-ml}. They only read. Offsets are those of {@code nvml.h}. One thread calls it. */
final class Nvml {
    private static final int NO_ATTACH = 2;
    private static final int TEXT_BYTES = 96;
    private static final int MEAN_POWER_FIELD = 185;
    private static final int POWER_CAP_TIME_FIELD = 74;

    private final NvmlLibrary library;

    Nvml(NvmlLibrary library) {
        this.library = library;
    }

    void init() throws NvmlError {
        call("nvmlInit_v2");
    }

    /** Touches no GPU until its handle is asked for. */
    void initWithoutGpus() throws NvmlError {
        call("nvmlInitWithFlags", NO_ATTACH);
    }

    /** A failure shows as leaked handles. */
    void shutdown() {
        try {
            call("nvmlShutdown");
        } catch (NvmlError e) {
            // as above
        }
    }

    int count() throws NvmlError {
        return get("nvmlDeviceGetCount_v2").getInt(0);
    }

    Device byIndex(int index) throws NvmlError {
        return new Device(get("nvmlDeviceGetHandleByIndex_v2", index).getLong(0));
    }

    Device byAddress(String address) throws NvmlError {
        return new Device(get("nvmlDeviceGetHandleByPciBusId_v2", address).getLong(0));
    }

    /** For a function whose last argument takes its result. */
    private ByteBuffer get(String function, Object... arguments) throws NvmlError {
        ByteBuffer out = buffer();
        Object[] withOut = Arrays.copyOf(arguments, arguments.length + 1);
        withOut[arguments.length] = out;
        call(function, withOut);
        return out;
    }

    private void call(String function, Object... arguments) throws NvmlError {
        int code = library.call(function, arguments);
        if (code != 0) {
            throw new NvmlError(function, code);
        }
    }

    private static ByteBuffer buffer() {
        return ByteBuffer.allocate(128).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A GPU or a MIG instance, within one session. */
    final class Device {
        private final long handle;

        private Device(long handle) {
            this.handle = handle;
        }

        String uuid() throws NvmlError {
            return text("nvmlDeviceGetUUID");
        }

        String name() throws NvmlError {
            return text("nvmlDeviceGetName");
        }

        /** As sysfs spells it. */
        String address() throws NvmlError {
            ByteBuffer out = get("nvmlDeviceGetPciInfo_v3", handle);
            return "%04x:%02x:%02x.0".formatted(out.getInt(16), out.getInt(20), out.getInt(24));
        }

        long minor() throws NvmlError {
            return unsigned("nvmlDeviceGetMinorNumber");
        }

        long millijoules() throws NvmlError {
            return get("nvmlDeviceGetTotalEnergyConsumption", handle).getLong(0);
        }

        double watts() throws NvmlError {
            return unsigned("nvmlDeviceGetPowerUsage") / 1e3;
        }

        /** The mean over a second, of the GPU without the rest of its module. */
        double wattsOfGpuAlone() throws NvmlError {
            return field(MEAN_POWER_FIELD) / 1e3;
        }

        double limitWatts() throws NvmlError {
            return unsigned("nvmlDeviceGetEnforcedPowerLimit") / 1e3;
        }

        /** A field, since {@code nvmlDeviceGetViolationStatus} is deprecated. */
        double throttledSeconds() throws NvmlError {
            return field(POWER_CAP_TIME_FIELD) / 1e9;
        }

        long utilizationPercent() throws NvmlError {
            return unsigned("nvmlDeviceGetUtilizationRates");
        }

        boolean isInMigMode() throws NvmlError {
            ByteBuffer now = buffer();
            call("nvmlDeviceGetMigMode", handle, now, buffer());
            return now.getInt(0) == 1;
        }

        long migSlots() throws NvmlError {
            return unsigned("nvmlDeviceGetMaxMigDeviceCount");
        }

        Device migInstance(int slot) throws NvmlError {
            return new Device(
                    get("nvmlDeviceGetMigDeviceHandleByIndex", handle, slot).getLong(0));
        }

        long gpuInstanceId() throws NvmlError {
            return unsigned("nvmlDeviceGetGpuInstanceId");
        }

        MigSize migSize() throws NvmlError {
            ByteBuffer out = get("nvmlDeviceGetAttributes_v2", handle);
            return new MigSize(out.getInt(0), out.getInt(24));
        }

        private double field(int id) throws NvmlError {
            ByteBuffer out = buffer().putInt(0, id);
            call("nvmlDeviceGetFieldValues", handle, 1, out);
            if (out.getInt(28) != 0) {
                throw new NvmlError("field " + id, out.getInt(28));
            }
            return switch (out.getInt(24)) {
                case 0 -> out.getDouble(32);
                case 1 -> Integer.toUnsignedLong(out.getInt(32));
                default -> (double) out.getLong(32);
            };
        }

        private long unsigned(String function) throws NvmlError {
            return Integer.toUnsignedLong(get(function, handle).getInt(0));
        }

        private String text(String function) throws NvmlError {
            ByteBuffer out = buffer();
            call(function, handle, out, TEXT_BYTES);
            return Printable.of(ISO_8859_1.decode(out).toString().split("\0", 2)[0], TEXT_BYTES);
        }
    }

    /** {@code slices} is the number in a profile's name: 3 for {@code 3g.40gb}. */
    record MigSize(int multiprocessors, int slices) {}
}
