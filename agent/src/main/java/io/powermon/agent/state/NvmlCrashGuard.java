package io.powermon.agent.state;

import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.agent.state.files.StateFiles;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a crash inside NVML from becoming a crash loop. A marker file exists during each session, so a process that finds
 * one knows that the last process ended there. It then leaves NVML alone for 10 minutes, and twice as long after each
 * further crash in the same boot. Neither file is needed after a reboot.
 */
public final class NvmlCrashGuard implements SessionGuard {
    private static final Logger LOG = LoggerFactory.getLogger(NvmlCrashGuard.class);
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(10);
    private static final int MAX_DOUBLINGS = 7;
    private static final Duration FORGIVEN_AFTER = Duration.ofDays(2);
    private static final StateFiles.Format<Crashes> FORMAT = new StateFiles.Format<>(
            Crashes.class, 1, crashes -> crashes.count > 0, "earlier crashes in NVML are forgotten");

    private final Path marker;
    private final Path file;
    private final String node;
    private final String bootId;
    private final MonotonicClock clock;
    private @Nullable Crashes crashes;
    private boolean exiting;

    /** The content of {@code nvml-crashes.json}. */
    record Crashes(int version, String node, String bootId, int count, long lastNanos) {}

    public NvmlCrashGuard(Path stateFolder, String node, String bootId, MonotonicClock clock) {
        marker = stateFolder.resolve("nvml-session");
        file = stateFolder.resolve("nvml-crashes.json");
        this.node = node;
        this.bootId = bootId;
        this.clock = clock;
    }

    /** The state folder's lock must be held by now. */
    @Override
    public synchronized void enter() throws SourceFault {
        crashes = crashes == null ? load() : crashes;
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(MAX_DOUBLINGS, Math.max(0, crashes.count - 1)));
        if (crashes.count > 0 && clock.nanos() - crashes.lastNanos < pause.toNanos()) {
            throw SourceFault.failing("the last agent ended inside NVML, so it is left alone for %d minutes"
                    .formatted(pause.toMinutes()));
        }
        if (exiting) {
            throw new SourceFault(SourceState.Disabled, "the agent is ending");
        }
        try {
            // A link needs no block of the disk, so this works on a full one, and wears none.
            Files.deleteIfExists(marker);
            Files.createSymbolicLink(marker, Path.of(bootId));
        } catch (IOException e) {
            throw SourceFault.failing("NVML is not used, since a crash in it could not be recorded: " + e);
        }
    }

    private Crashes load() {
        var loaded = new Crashes(FORMAT.version(), node, bootId, 0, 0);
        try {
            loaded = StateFiles.read(file, FORMAT, node)
                    .filter(saved -> bootId.equals(saved.bootId)
                            && saved.lastNanos <= clock.nanos()
                            && clock.nanos() - saved.lastNanos < FORGIVEN_AFTER.toNanos())
                    .orElse(loaded);
            if (Files.isSymbolicLink(marker) && Files.readSymbolicLink(marker).equals(Path.of(bootId))) {
                loaded = new Crashes(FORMAT.version(), node, bootId, loaded.count + 1, clock.nanos());
                StateFiles.write(file, loaded);
                Files.delete(marker);
            }
        } catch (IOException e) {
            LOG.warn("cannot use {}: {}", file, e.toString());
        }
        return loaded;
    }

    @Override
    public synchronized void leave() {
        try {
            Files.deleteIfExists(marker);
        } catch (IOException e) {
            LOG.debug("cannot remove {}", marker, e);
        }
    }

    /** An agent that is told to stop during a session has not crashed. */
    public synchronized void exit() {
        exiting = true;
        if (crashes != null) {
            leave();
        }
    }
}
