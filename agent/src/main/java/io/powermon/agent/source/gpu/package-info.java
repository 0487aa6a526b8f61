/** Reads GPUs: NVIDIA's through NVML, and AMD's and Intel's through hwmon. */
@NullMarked
package io.powermon.agent.source.gpu;

import org.jspecify.annotations.NullMarked;
