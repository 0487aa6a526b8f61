package io.powermon.e2e.hardware;

/** What a call of the NVML stand-in does: return one of NVML's codes, or not return. */
public enum NvmlAnswer {
    SUCCESS(0),
    NOT_SUPPORTED(3),
    NO_PERMISSION(4),
    GPU_IS_LOST(15),
    UNKNOWN(999),
    /** Blocks until it is given another answer. */
    HANG(-1),
    SEGFAULT(-2),
    ABORT(-3),
    /** The same as {@link #HANG}, with its thread in state D. */
    HANG_IN_KERNEL(-4);

    final int code;

    NvmlAnswer(int code) {
        this.code = code;
    }
}
