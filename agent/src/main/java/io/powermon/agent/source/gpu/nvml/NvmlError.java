package io.powermon.agent.source.gpu.nvml;

import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;

/** A return code of NVML other than success. */
final class NvmlError extends Exception {
    static final int NOT_SUPPORTED = 3;
    static final int NOT_FOUND = 6;

    private final int code;

    NvmlError(String call, int code) {
        super("NVML returned " + code + " from " + call, null, false, false);
        this.code = code;
    }

    int code() {
        return code;
    }

    SourceFault fault() {
        return switch (code) {
            case NOT_SUPPORTED -> SourceFault.unsupported("it reports neither energy nor power");
            case 4, 17 ->
                new SourceFault(SourceState.Denied, "NVML may not open it; run as root, in a privileged container");
            case 9 -> SourceFault.absent("NVIDIA's driver is not loaded");
            case 15 -> SourceFault.failing("it has fallen off the bus; reset it, or reboot the node");
            case 16 -> SourceFault.failing("it needs a reset");
            case 18 ->
                SourceFault.failing(
                        "NVML and the kernel's driver differ in version; finish the upgrade, or reboot the node");
            default -> SourceFault.failing(getMessage() + "; see nvidia-smi and the kernel's log");
        };
    }
}
