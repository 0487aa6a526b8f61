package io.powermon.agent.source.gpu.nvml;

import io.powermon.energy.reading.SourceFault;

/** One loaded {@code libnvidia-ml}. */
@FunctionalInterface
public interface NvmlLibrary {
    /** NVML's code for a function that an older driver lacks. */
    int FUNCTION_NOT_FOUND = 13;

    /** Returns NVML's code. An argument is a number, a string, or a buffer that the call may fill. */
    int call(String function, Object... arguments);

    interface Loader {
        NvmlLibrary load() throws SourceFault;

        /** Whether the user named the library. */
        boolean isOverridden();

        /** The next load looks for the library again, since the driver may have been upgraded. */
        void forget();
    }
}
