package io.powermon.agent.source.gpu.nvml;

import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.powermon.agent.host.linux.Jna;
import io.powermon.energy.Printable;
import java.nio.file.Path;
import java.util.Map;

/** The calls of one loaded {@code libnvidia-ml}. They only read. Offsets are those of {@code nvml.h}. One thread calls it. */
final class Nvml {
    /** RTLD_LAZY without RTLD_GLOBAL, so that the library of a later driver does not bind to this one's symbols. */
    private static final int OPEN_FLAGS = 1;

    private static final int NO_ATTACH = 2;
    private static final int TEXT_BYTES = 96;
    private static final int MEAN_POWER_FIELD = 185;

    private final NativeLibrary library;
    private final Memory out = new Memory(128);

    Nvml(Path file) {
        Jna.preventSubprocess();
        library = NativeLibrary.getInstance(file.toString(), Map.of(Library.OPTION_OPEN_FLAGS, OPEN_FLAGS));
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
        library.getFunction("nvmlShutdown").invokeInt(new Object[0]);
    }

    int count() throws NvmlError {
        return call("nvmlDeviceGetCount_v2", out).getInt(0);
    }

    Device byIndex(int index) throws NvmlError {
        return new Device(call("nvmlDeviceGetHandleByIndex_v2", index, out).getPointer(0));
    }

    Device byAddress(String address) throws NvmlError {
        return new Device(call("nvmlDeviceGetHandleByPciBusId_v2", address, out).getPointer(0));
    }

    private Memory call(String function, Object... arguments) throws NvmlError {
        int code;
        try {
            code = library.getFunction(function).invokeInt(arguments);
        } catch (UnsatisfiedLinkError olderDriver) {
            code = NvmlError.FUNCTION_NOT_FOUND;
        }
        if (code != 0) {
            throw new NvmlError(function, code);
        }
        return out;
    }

    /** A GPU or a MIG instance, within one session. */
    final class Device {
        private final Pointer handle;

        private Device(Pointer handle) {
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
            call("nvmlDeviceGetPciInfo_v3", handle, out);
            return "%04x:%02x:%02x.0".formatted(out.getInt(16), out.getInt(20), out.getInt(24));
        }

        long minor() throws NvmlError {
            return unsigned("nvmlDeviceGetMinorNumber");
        }

        long millijoules() throws NvmlError {
            return call("nvmlDeviceGetTotalEnergyConsumption", handle, out).getLong(0);
        }

        double watts() throws NvmlError {
            return unsigned("nvmlDeviceGetPowerUsage") / 1e3;
        }

        /** The mean over a second, of the GPU without the rest of its module. */
        double wattsOfGpuAlone() throws NvmlError {
            out.clear();
            out.setInt(0, MEAN_POWER_FIELD);
            call("nvmlDeviceGetFieldValues", handle, 1, out);
            if (out.getInt(28) != 0) {
                throw new NvmlError("field " + MEAN_POWER_FIELD, out.getInt(28));
            }
            double milliwatts = switch (out.getInt(24)) {
                case 0 -> out.getDouble(32);
                case 1 -> Integer.toUnsignedLong(out.getInt(32));
                default -> (double) out.getLong(32);
            };
            return milliwatts / 1e3;
        }

        double limitWatts() throws NvmlError {
            return unsigned("nvmlDeviceGetEnforcedPowerLimit") / 1e3;
        }

        long utilizationPercent() throws NvmlError {
            return unsigned("nvmlDeviceGetUtilizationRates");
        }

        boolean isInMigMode() throws NvmlError {
            return call("nvmlDeviceGetMigMode", handle, out, out.share(4)).getInt(0) == 1;
        }

        long migSlots() throws NvmlError {
            return unsigned("nvmlDeviceGetMaxMigDeviceCount");
        }

        Device migInstance(int slot) throws NvmlError {
            return new Device(call("nvmlDeviceGetMigDeviceHandleByIndex", handle, slot, out)
                    .getPointer(0));
        }

        long gpuInstanceId() throws NvmlError {
            return unsigned("nvmlDeviceGetGpuInstanceId");
        }

        MigSize migSize() throws NvmlError {
            call("nvmlDeviceGetAttributes_v2", handle, out);
            return new MigSize(out.getInt(0), out.getInt(24));
        }

        private long unsigned(String function) throws NvmlError {
            return Integer.toUnsignedLong(call(function, handle, out).getInt(0));
        }

        private String text(String function) throws NvmlError {
            out.clear();
            return Printable.of(call(function, handle, out, TEXT_BYTES).getString(0), TEXT_BYTES);
        }
    }

    /** {@code slices} is the number in a profile's name: 3 for {@code 3g.40gb}. */
    record MigSize(int multiprocessors, int slices) {}
}
