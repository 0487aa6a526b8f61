/** NVIDIA's GPUs, through the driver's own library. Each read is one session, so that no reset or upgrade is blocked. */
@NullMarked
package io.powermon.agent.source.gpu.nvml;

import org.jspecify.annotations.NullMarked;
