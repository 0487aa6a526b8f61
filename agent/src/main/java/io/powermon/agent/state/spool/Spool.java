package io.powermon.agent.state.spool;

import static io.powermon.agent.state.Conversions.unlessNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.files.StateFiles;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredAccounting.StoredConfig;
import io.powermon.agent.state.format.StoredAttribution;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps closed periods until the ledger has them. A period enters the state's log in the same entry that takes it out of
 * the open period, and only then may it be sent. So after a crash at any point its energy is in exactly one of the two.
 * It gets a file of its own only if it still waits when the next one closes.
 */
public final class Spool {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final Pattern PERIOD_FILE = Pattern.compile("\\d{1,18}\\.json");
    private static final int BLOCK_BYTES = 4096;

    /** A large fleet's records are 16 minutes apart, so a node with many pods must send more than that to catch up. */
    private static final Duration SHORTEST_BATCH = Duration.ofHours(1);

    /** About 350 KB, where etcd takes 1.5 MB. */
    private static final int MOST_LINES = 2000;

    /** Periods that can get no file stay in the log, up to this many lines. They take about 2 MB of memory. */
    private static final int MOST_LINES_IN_LOG = 8000;

    private final String node;
    private final StateStore store;
    private final Path periods;
    private final NavigableMap<Long, Integer> blocksBySequence = new TreeMap<>();
    private final NavigableMap<Long, Period> inLog = new TreeMap<>();
    private String epoch = UUID.randomUUID().toString();
    private long nextSequence = 1;
    private boolean hasSeenReceipt;

    private @Nullable StoredConfig config;
    private @Nullable StoredAttribution attribution;

    public Spool(Path stateFolder, String node, StateStore store) {
        this.node = node;
        this.store = store;
        periods = stateFolder.resolve("accounting/spool");
    }

    /** Call it once the store is loaded. If the state was unusable, the periods in files still count. */
    public synchronized Optional<StoredAccounting> open() throws IOException {
        Optional<StoredAccounting> saved = store.savedAccounting();
        saved.ifPresent(state -> {
            epoch = state.epoch();
            nextSequence = state.nextSequence();
            config = state.config();
            attribution = state.attribution();
            state.closed().forEach(period -> inLog.put(period.sequenceNumber(), period));
        });
        List<Long> onDisk = sequencesOnDisk();
        if (saved.isEmpty() && !onDisk.isEmpty()) {
            LOG.warn("the periods in {} have no state; the time after them will show as missing coverage", periods);
        }
        for (long sequence : onDisk) {
            if (saved.isEmpty()) {
                readPeriod(sequence).ifPresent(file -> {
                    epoch = file.epoch();
                    // The periods that were lost with the log may have been sent, so their numbers are not used again.
                    nextSequence = sequence + 1 + 2 * MOST_LINES_IN_LOG;
                });
            }
            if (sequence < nextSequence) {
                blocksBySequence.put(sequence, blocks(Files.size(fileOf(sequence))));
                inLog.remove(sequence);
            } else {
                // The state is older than this file, so the same energy will be divided again.
                Files.deleteIfExists(fileOf(sequence));
            }
        }
        return saved;
    }

    private List<Long> sequencesOnDisk() throws IOException {
        try (Stream<Path> files = Files.list(periods)) {
            return files.map(Host::name)
                    .filter(PERIOD_FILE.asMatchPredicate())
                    .map(name -> Long.valueOf(name.replace(".json", "")))
                    .sorted()
                    .toList();
        } catch (NoSuchFileException neverUsed) {
            return List.of();
        }
    }

    /** Numbers the periods, and puts them into the store with the state that follows them. */
    public synchronized void put(List<Period> closed, @Nullable AccountingConfig newConfig, AttributionState state) {
        for (Period period : closed) {
            inLog.put(nextSequence, period.numbered(nextSequence));
            nextSequence++;
        }
        config = unlessNull(newConfig, AttributionMapper::store);
        attribution = AttributionMapper.store(state);
        putIntoStore();
    }

    /** For when no sample will follow. */
    public void sync() throws IOException {
        store.sync();
    }

    private void putIntoStore() {
        store.put(new StoredAccounting(epoch, nextSequence, config, attribution, List.copyOf(inLog.values())));
    }

    /** Gives each saved period but the latest a file, since every entry of the log repeats those that it holds. */
    public synchronized void moveBacklogToFiles() throws IOException {
        while (inLog.size() > 1 && inLog.firstKey() < firstUnsaved()) {
            long sequence = inLog.firstKey();
            if (!Files.isDirectory(periods)) {
                Files.createDirectories(periods);
            }
            var file = new PeriodFile(
                    EnergyRecordSpec.FORMAT_VERSION,
                    node,
                    epoch,
                    inLog.firstEntry().getValue());
            blocksBySequence.put(sequence, blocks(StateFiles.write(fileOf(sequence), file)));
            inLog.remove(sequence);
            putIntoStore();
        }
    }

    private long firstUnsaved() {
        return store.savedAccounting().map(StoredAccounting::nextSequence).orElse(0L);
    }

    private Map<Long, Period> savedInLog() {
        return inLog.headMap(firstUnsaved());
    }

    /** Whether a period is ready to be sent. */
    public synchronized boolean hasSaved() {
        return !blocksBySequence.isEmpty() || !savedInLog().isEmpty();
    }

    public synchronized boolean isEmpty() {
        return blocksBySequence.isEmpty() && inLog.isEmpty();
    }

    public synchronized boolean isLogFull() {
        return inLog.values().stream().mapToInt(Period::lines).sum() >= MOST_LINES_IN_LOG;
    }

    /** A period in the log counts as one block. */
    public synchronized long bytes() {
        return (blocksBySequence.values().stream().mapToLong(blocks -> blocks).sum() + inLog.size()) * BLOCK_BYTES;
    }

    /** The oldest periods, for one EnergyRecord. */
    public synchronized EnergyRecordSpec oldest() throws IOException {
        List<Period> batch = new ArrayList<>();
        int lines = 0;
        var sequences = new TreeSet<>(blocksBySequence.keySet());
        sequences.addAll(savedInLog().keySet());
        for (long sequence : sequences) {
            Period period = inLog.containsKey(sequence)
                    ? inLog.get(sequence)
                    : readPeriod(sequence).map(PeriodFile::period).orElse(null);
            if (period == null) {
                LOG.warn("period {} is lost; its time will show as missing coverage", sequence);
                blocksBySequence.remove(sequence);
                continue;
            }
            lines += period.lines();
            boolean enough = lines > EnergyRecordSpec.MAX_LINES
                    && !batch.isEmpty()
                    && secondsBetween(batch.get(0), period) >= SHORTEST_BATCH.toSeconds();
            if (enough || lines > MOST_LINES || batch.size() == EnergyRecordSpec.MAX_LINES) {
                break;
            }
            batch.add(period);
        }
        return EnergyRecordSpec.of(epoch, batch);
    }

    private static long secondsBetween(Period first, Period last) {
        return Math.abs(Api.instant(last.startTime()).orElse(Instant.EPOCH).getEpochSecond()
                - Api.instant(first.startTime()).orElse(Instant.EPOCH).getEpochSecond());
    }

    /** Drops what the ledger has. */
    public synchronized void trim(Receipt receipt) throws IOException {
        while (!blocksBySequence.isEmpty() && receipt.covers(new Receipt(epoch, blocksBySequence.firstKey()))) {
            Files.deleteIfExists(fileOf(blocksBySequence.firstKey()));
            blocksBySequence.pollFirstEntry();
        }
        if (savedInLog().keySet().removeIf(sequence -> receipt.covers(new Receipt(epoch, sequence)))) {
            putIntoStore();
        }
    }

    /**
     * Returns true if the ledger has periods that this folder has never saved, as after a restore from a backup. The
     * unsaved ones then repeat those, and are dropped.
     */
    public synchronized boolean skipPast(Receipt receipt) {
        long firstUnsent = requireNonNullElse(inLog.ceilingKey(firstUnsaved()), nextSequence);
        boolean covered = receipt.covers(new Receipt(epoch, firstUnsent));
        // Only once, since the other epoch's receipt stays until this one has sent something.
        boolean superseded = !hasSeenReceipt && !epoch.equals(receipt.epoch()) && hasDelivered();
        hasSeenReceipt = true;
        if (covered || superseded) {
            LOG.warn(
                    "the state is older than the ledger, so the open period is dropped; its time will show as missing coverage");
            inLog.tailMap(firstUnsent).clear();
            nextSequence = covered ? receipt.sequence() + 1 : nextSequence;
            attribution = null;
            putIntoStore();
        }
        return covered || superseded;
    }

    /** If so, a receipt of another epoch is from a later one. */
    private boolean hasDelivered() {
        return nextSequence > 1 && !inLog.containsKey(1L) && !blocksBySequence.containsKey(1L);
    }

    private Optional<PeriodFile> readPeriod(long sequence) throws IOException {
        return StateFiles.read(fileOf(sequence), PeriodFile.format(sequence), node);
    }

    private Path fileOf(long sequence) {
        return periods.resolve(sequence + ".json");
    }

    private static int blocks(long bytes) {
        return (int) ((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    }
}
