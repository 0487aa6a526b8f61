package io.powermon.agent.state.checkpoint;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.agent.json.Json;
import io.powermon.agent.state.StateFiles;
import io.powermon.agent.state.WriteAheadLog;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state folder: an exclusive lock, a checkpoint that is replaced atomically, and a log of later ones. */
public final class CheckpointStore {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);

    private static final String LOG_FILE = "checkpoint.wal";

    /** Marks a file that is old without its log. An agent that knows no log skips the field, and writes none. */
    private static final String HAS_LOG = "hasLog";

    /** An empty file, since a full disk still takes one. */
    private static final String BEHIND_FILE = "checkpoint.behind";

    private final Path folder;
    private final Path file;
    private final WriteAheadLog log;
    private @Nullable Checkpoint latest;
    private boolean exiting;
    private boolean behind;

    @SuppressWarnings("UnusedVariable") // the lock lasts only while its channel is reachable
    private @Nullable FileChannel lockChannel;

    public CheckpointStore(Path folder) {
        this.folder = folder;
        this.file = folder.resolve("checkpoint.json");
        this.log = new WriteAheadLog(folder.resolve(LOG_FILE), file);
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
    public synchronized Optional<Checkpoint> load(String node) {
        behind = Files.exists(folder.resolve(BEHIND_FILE));
        try {
            Optional<Checkpoint> base = StateFiles.read(file, Checkpoint.FORMAT, node);
            if (base.isEmpty() || !Json.MAPPER.readTree(file.toFile()).has(HAS_LOG)) {
                return base;
            }
            if (!log.isWhole()) {
                throw new IOException(folder.resolve(LOG_FILE) + " is missing or cut short");
            }
            Optional<byte[]> later = log.readLatest();
            if (later.isEmpty()) {
                LOG.warn("{} has no whole entry; the totals wait for the NodePower's status", folder.resolve(LOG_FILE));
                markBehind();
                return base;
            }
            return Optional.of(Json.MAPPER.readValue(later.get(), Checkpoint.class));
        } catch (IOException unreadable) {
            try {
                StateFiles.setAside(file, Checkpoint.FORMAT, String.valueOf(unreadable.getMessage()));
            } catch (IOException e) {
                LOG.warn("cannot set {} aside: {}", file, e.toString());
            }
            return Optional.empty();
        }
    }

    /** Whether higher totals than the stored ones may have been published. */
    public synchronized boolean mayBeBehind() {
        return behind;
    }

    /**
     * On return the checkpoint survives a power cut. On failure the one before it does.
     *
     * @param highest no earlier process can have published higher totals
     */
    public synchronized void save(Checkpoint checkpoint, boolean highest) throws IOException {
        if (!highest) {
            markBehind();
        }
        try {
            write(checkpoint);
        } catch (IOException e) {
            markBehind();
            throw e;
        }
        if (highest && behind) {
            Files.deleteIfExists(folder.resolve(BEHIND_FILE));
            behind = false;
        }
    }

    private void write(Checkpoint checkpoint) throws IOException {
        byte[] entry = Json.MAPPER.writeValueAsBytes(checkpoint);
        if (exiting) {
            StateFiles.replace(file, entry);
        } else if (!log.append(entry)) {
            ObjectNode base = Json.MAPPER.valueToTree(checkpoint);
            log.restartFrom(Json.MAPPER.writeValueAsBytes(base.put(HAS_LOG, true)));
            log.append(entry); // so that a log with no entry is a damaged one
        }
        latest = checkpoint;
    }

    private void markBehind() {
        behind = true;
        try {
            Files.write(folder.resolve(BEHIND_FILE), new byte[0]);
        } catch (IOException e) {
            LOG.debug("cannot mark the checkpoint as behind", e);
        }
    }

    /** From now on the latest is in {@code checkpoint.json}, since the next agent may be one that knows no log. */
    public synchronized void beforeExit() {
        exiting = true;
        try {
            if (latest != null) {
                write(latest);
            }
        } catch (IOException e) {
            LOG.warn("the latest checkpoint stays in the log: {}", e.toString());
        }
    }
}
