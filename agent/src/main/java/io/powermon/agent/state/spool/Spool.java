package io.powermon.agent.state.spool;

import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.state.StateFiles;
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
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores closed periods until the ledger has them, and the attribution state with them. A period is written first and
 * the state that no longer holds it second, and only then may it be sent. So after a crash at any point it is in exactly
 * one of them.
 */
public final class Spool {
    private static final Pattern PERIOD_FILE = Pattern.compile("\\d{1,18}\\.json");
    private static final int BLOCK_BYTES = 4096;

    /** A large fleet's records are 16 minutes apart, so a node with many pods must send more than that to catch up. */
    private static final Duration SHORTEST_BATCH = Duration.ofHours(1);

    /** About 350 KB, where etcd takes 1.5 MB. */
    private static final int MOST_LINES = 2000;

    private final String node;
    private final AttributionStore states;
    private final Path periods;
    private final NavigableMap<Long, Integer> blocksBySequence = new TreeMap<>();
    private String epoch = UUID.randomUUID().toString();
    private long nextSequence = 1;

    public Spool(Path stateFolder, String node) {
        this.node = node;
        states = new AttributionStore(stateFolder, node);
        periods = stateFolder.resolve("accounting/spool");
    }

    /** Call it once, with the state folder's lock held. If the state is unusable, the spooled periods still count. */
    public synchronized Optional<AttributionFile> open() throws IOException {
        Optional<AttributionFile> saved = states.load();
        saved.ifPresent(file -> {
            epoch = file.epoch();
            nextSequence = file.nextSequence();
        });
        for (long sequence : sequencesOnDisk()) {
            if (saved.isEmpty()) {
                readPeriod(sequence).ifPresent(file -> {
                    epoch = file.epoch();
                    nextSequence = sequence + 1;
                });
            }
            if (sequence < nextSequence) {
                blocksBySequence.put(sequence, blocks(Files.size(fileOf(sequence))));
            } else {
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

    /** All or nothing. After a failure, the same periods must be offered again, in the same order. */
    public synchronized void commit(List<Period> closed, @Nullable AccountingConfig config, AttributionState state)
            throws IOException {
        if (!Files.isDirectory(periods)) {
            Files.createDirectories(periods);
        }
        Map<Long, Integer> written = new HashMap<>();
        long sequence = nextSequence;
        for (Period period : closed) {
            int bytes = StateFiles.write(
                    fileOf(sequence),
                    new PeriodFile(EnergyRecordSpec.FORMAT_VERSION, node, epoch, period.numbered(sequence)));
            written.put(sequence++, blocks(bytes));
        }
        states.save(new AttributionFile(
                AttributionFile.VERSION, node, epoch, sequence, config, AttributionFile.StoredState.of(state)));
        nextSequence = sequence;
        blocksBySequence.putAll(written);
    }

    public synchronized boolean isEmpty() {
        return blocksBySequence.isEmpty();
    }

    public synchronized long bytes() {
        return blocksBySequence.values().stream().mapToLong(blocks -> blocks).sum() * BLOCK_BYTES;
    }

    /** The oldest periods, for one EnergyRecord. */
    public synchronized EnergyRecordSpec oldest() throws IOException {
        List<Period> batch = new ArrayList<>();
        int lines = 0;
        for (Iterator<Long> sequences = blocksBySequence.keySet().iterator(); sequences.hasNext(); ) {
            Period period = readPeriod(sequences.next()).map(PeriodFile::period).orElse(null);
            if (period == null) {
                sequences.remove();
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
    }

    /** Returns true if the ledger has periods that this folder has never heard of, as after a restore from a backup. */
    public synchronized boolean skipPast(Receipt receipt) {
        boolean behind = receipt.covers(new Receipt(epoch, nextSequence));
        nextSequence = behind ? receipt.sequence() + 1 : nextSequence;
        return behind;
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
