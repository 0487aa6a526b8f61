package io.powermon.agent.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.powermon.agent.state.earlier.EarlierFiles;
import io.powermon.agent.state.files.SlotLog;
import io.powermon.agent.state.files.StateFiles;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredState;
import io.powermon.agent.state.format.StoredTotals;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the totals and accounting's state in {@code state.log}. Their owners each put in their latest, and one
 * {@link #sync} writes both, so they never disagree on the disk.
 */
public final class StateStore {
    private static final Logger LOG = LoggerFactory.getLogger(StateStore.class);

    private static final StateFiles.Format<StoredState> FORMAT = new StateFiles.Format<>(
            StoredState.class,
            StoredState.VERSION,
            state -> state.totals() == null || state.totals().usable(),
            "totals resume from the NodePower's status, and the open period's time will show as missing coverage");

    private final Path folder;
    private final String node;
    private final Path file;
    private final SlotLog log;
    private final EarlierFiles earlier;

    private @Nullable StoredTotals totals;
    private @Nullable StoredAccounting accounting;
    private @Nullable StoredAccounting savedAccounting;
    private long serial;
    private int nextSlot;
    private boolean changed;
    private boolean converting;
    private boolean behind;

    @SuppressWarnings("UnusedVariable") // the lock lasts only while its channel is reachable
    private @Nullable FileChannel lockChannel;

    public StateStore(Path folder, String node) {
        this.folder = folder;
        this.node = node;
        file = folder.resolve("state.log");
        log = new SlotLog(file);
        earlier = new EarlierFiles(folder, node);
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

    /** Call it once, with the lock held. A file that cannot be used is set aside, not overwritten. */
    public synchronized void load() {
        try {
            readLog().ifPresent(state -> {
                totals = state.totals();
                accounting = state.accounting();
            });
        } catch (IOException unreadable) {
            StateFiles.setAsideIfPossible(file, FORMAT, unreadable);
        }
        // No sync succeeds until the earlier files are gone, so while one is there, the log has nothing later.
        converting = earlier.exist();
        if (converting) {
            totals = earlier.totals().orElse(totals);
            accounting = earlier.accounting().orElse(accounting);
        }
        savedAccounting = accounting;
        behind |= totals == null || totals.mayBeBehind();
    }

    private Optional<StoredState> readLog() throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        JsonNode first = log.read(0).orElse(MissingNode.getInstance());
        JsonNode second = log.read(1).orElse(MissingNode.getInstance());
        serial = Math.max(first.path("serial").asLong(), second.path("serial").asLong());
        boolean secondIsLater = serial > first.path("serial").asLong();
        nextSlot = secondIsLater ? 0 : 1;

        behind = first.isMissingNode() || second.isMissingNode() || !log.isWhole();
        if (behind) {
            LOG.warn("{} may lack its latest entry; the totals wait for the NodePower's status", file);
        }
        return StateFiles.bind(secondIsLater ? second : first, file, FORMAT, node);
    }

    /** The latest that were loaded or put. */
    public synchronized Optional<StoredTotals> totals() {
        return Optional.ofNullable(totals);
    }

    /** Whether higher totals than the loaded ones may have been published. */
    public synchronized boolean mayBeBehind() {
        return behind;
    }

    /** The latest that is on the disk. */
    public synchronized Optional<StoredAccounting> savedAccounting() {
        return Optional.ofNullable(savedAccounting);
    }

    public synchronized void put(StoredTotals latest) {
        totals = latest;
        changed = true;
    }

    public synchronized void put(StoredAccounting latest) {
        accounting = latest;
        changed = true;
    }

    /** On return all that was put survives a power cut. On failure the entry before it does. */
    public synchronized void sync() throws IOException {
        if (!changed) {
            return;
        }
        try {
            log.write(nextSlot, new StoredState(StoredState.VERSION, node, serial + 1, totals, accounting));
        } catch (IOException e) {
            // The totals are published even so, which the next agent must know.
            try {
                log.cutShort();
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        serial++;
        nextSlot = 1 - nextSlot;

        if (converting) {
            earlier.delete();
            converting = false;
        }
        savedAccounting = accounting;
        changed = false;
    }
}
