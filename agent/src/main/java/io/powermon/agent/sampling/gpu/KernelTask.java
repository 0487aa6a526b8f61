package io.powermon.agent.sampling.gpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One of the agent's own threads, as Linux sees it. {@code folder} is null without {@code /proc}. */
record KernelTask(@Nullable Path folder) {
    static KernelTask current() {
        try {
            return new KernelTask(Path.of("/proc/thread-self").toRealPath());
        } catch (IOException e) {
            return new KernelTask(null);
        }
    }

    /** In state D. Such a thread may outlast SIGKILL, and its process then never ends. */
    boolean isUninterruptible() {
        try {
            return folder != null
                    && Files.readString(folder.resolve("status"), ISO_8859_1).contains("\nState:\tD");
        } catch (IOException e) {
            return false;
        }
    }
}
