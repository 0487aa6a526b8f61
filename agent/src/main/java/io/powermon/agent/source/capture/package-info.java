/** Puts a tap on each way to the hardware: files, the BMC, registers and NVML. Nothing that names a machine passes it. */
@NullMarked
package io.powermon.agent.source.capture;

import org.jspecify.annotations.NullMarked;
