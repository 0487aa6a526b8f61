package io.powermon.agent.state.checkpoint;

import io.powermon.agent.state.StateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state folder: an exclusive lock, and one checkpoint that is replaced atomically. */
public final class CheckpointStore {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);

    private final Path folder;
    private final Path file;

    @SuppressWarnings("UnusedVariable") // the lock lasts only while its channel is reachable
    private @Nullable FileChannel lockChannel;

    public CheckpointStore(Path folder) {
        this.folder = folder;
        this.file = folder.resolve("checkpoint.json");
    }

    /** Waits for any other agent on this node to end, and then holds the lock until this process does. */
    public void lock() throws IOException {
        Files.createDirectories(folder);
        FileChannel channel =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        lockChannel = channel;
        if (channel.tryLock() == null) {
            LOG.info("another agent holds {}; waiting for it to end", folder);
            channel.lock();
        }
    }

    /** A checkpoint that cannot be used is set aside, not overwritten. */
    public Optional<Checkpoint> load(String node) {
        try {
            return StateFiles.read(file, Checkpoint.FORMAT, node);
        } catch (IOException unreadable) {
            try {
                StateFiles.setAside(file, Checkpoint.FORMAT, String.valueOf(unreadable.getMessage()));
            } catch (IOException e) {
                LOG.warn("cannot set {} aside: {}", file, e.toString());
            }
            return Optional.empty();
        }
    }

    /** On return the checkpoint survives a power cut. On failure the one before it does. */
    public void save(Checkpoint checkpoint) throws IOException {
        StateFiles.write(file, checkpoint);
    }
}
