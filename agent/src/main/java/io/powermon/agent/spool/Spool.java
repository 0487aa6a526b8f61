package io.powermon.agent.spool;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.checkpoint.DurableFile;
import io.powermon.agent.linux.Host;
import io.powermon.agent.split.Books;
import io.powermon.agent.split.Terms;
import io.powermon.api.Api;
import io.powermon.api.ApiJson;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Receipt;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The accounting folder. A period is written first and the books that no longer hold it second, and only then may it be
 * handed over. So after a crash at any point it is in exactly one of them.
 */
public final class Spool {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final ObjectMapper JSON = ApiJson.lenient(new ObjectMapper());
    private static final Pattern PERIOD_FILE = Pattern.compile("\\d{1,18}\\.json");
    private static final int BLOCK_BYTES = 4096;
    private static final int MAX_FILE_BYTES = 2 << 20;

    /** A large fleet's hand-overs are 16 minutes apart, so a node with many pods must send more than that to catch up. */
    private static final Duration SHORTEST_BATCH = Duration.ofHours(1);

    /** About 350 KB, where etcd takes 1.5 MB. */
    private static final int MOST_LINES = 2000;

    private final String node;
    private final Path booksFile;
    private final Path periods;
    private final NavigableMap<Long, Integer> blocksBySequence = new TreeMap<>();
    private String epoch = UUID.randomUUID().toString();
    private long nextSequence = 1;

    public Spool(Path stateFolder, String node) {
        this.node = node;
        booksFile = stateFolder.resolve("accounting/books.json");
        periods = stateFolder.resolve("accounting/spool");
    }

    /** Call it once, with the state folder's lock held. If the books are unusable, the spooled periods still count. */
    public synchronized Optional<BooksFile> open() throws IOException {
        Optional<BooksFile> saved = read(
                booksFile, BooksFile.class, BooksFile.VERSION, file -> file.epoch() != null && file.books() != null);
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
    public synchronized void commit(List<Period> closed, @Nullable Terms terms, Books books) throws IOException {
        if (!Files.isDirectory(periods)) {
            Files.createDirectories(periods);
        }
        Map<Long, Integer> written = new HashMap<>();
        long sequence = nextSequence;
        for (Period period : closed) {
            byte[] bytes =
                    JSON.writeValueAsBytes(new PeriodFile(PeriodFile.VERSION, node, epoch, period.numbered(sequence)));
            DurableFile.replace(fileOf(sequence), bytes);
            written.put(sequence++, blocks(bytes.length));
        }
        DurableFile.replace(
                booksFile,
                JSON.writeValueAsBytes(new BooksFile(BooksFile.VERSION, node, epoch, sequence, terms, books)));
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
        return new EnergyRecordSpec(epoch, batch);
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
        return read(
                fileOf(sequence),
                PeriodFile.class,
                PeriodFile.VERSION,
                file -> file.epoch() != null
                        && file.period() != null
                        && file.period().sequence() == sequence);
    }

    /** A file that cannot be used is set aside, not overwritten. */
    private <T> Optional<T> read(Path file, Class<T> type, int version, Predicate<T> isWhole) throws IOException {
        String problem = "it is damaged";
        try (InputStream in = Files.newInputStream(file)) {
            JsonNode tree = JSON.readTree(in.readNBytes(MAX_FILE_BYTES));
            if (tree.path("version").asInt() > version) {
                problem = "a newer agent wrote it";
            } else if (tree.path("node").asText().equals(node)) {
                T content = JSON.treeToValue(tree, type);
                if (isWhole.test(content)) {
                    return Optional.of(content);
                }
            } else if (tree.has("node")) {
                problem = "it belongs to another node";
            }
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (JsonProcessingException | CharConversionException damaged) {
            LOG.debug("cannot parse {}", file, damaged);
        }
        LOG.warn("cannot use {}: {}; its time will show as missing coverage", file, problem);
        Files.move(file, file.resolveSibling(file.getFileName() + ".unusable"), StandardCopyOption.REPLACE_EXISTING);
        return Optional.empty();
    }

    private Path fileOf(long sequence) {
        return periods.resolve(sequence + ".json");
    }

    private static int blocks(long bytes) {
        return (int) ((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    }
}
