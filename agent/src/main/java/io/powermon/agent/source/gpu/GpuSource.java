package io.powermon.agent.source.gpu;

import java.time.Duration;
import java.util.List;

/** Reads all the GPUs of one driver. It holds no handle between reads, and only one thread reads it. */
public interface GpuSource {
    String name();

    /** The GPUs that it expects, by id. This touches none of them, and any thread may call it. */
    List<String> expected();

    /** One result for each GPU. */
    List<GpuRead> read();

    /** How long to leave the GPUs alone after the last read, because reading them is costly. */
    default Duration pause() {
        return Duration.ZERO;
    }
}
