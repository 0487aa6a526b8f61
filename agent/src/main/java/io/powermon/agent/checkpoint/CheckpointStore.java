package io.powermon.agent.checkpoint;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.energy.Balances;
import io.powermon.agent.energy.Baseline;
import io.powermon.agent.source.Printable;
import io.powermon.api.ApiJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state folder: an exclusive lock, and one checkpoint that is replaced atomically. */
public final class CheckpointStore {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);
    private static final int MAX_BYTES = 1 << 20;
    private static final ObjectMapper JSON = ApiJson.lenient(new ObjectMapper());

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
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(parse(in.readNBytes(MAX_BYTES), node));
        } catch (NoSuchFileException firstStart) {
            return Optional.empty();
        } catch (IOException e) {
            String problem = e instanceof JsonProcessingException ? "it is damaged" : e.getMessage();
            LOG.warn("cannot use {}: {}; totals resume from the NodePower's status", file, problem);
            setAside();
            return Optional.empty();
        }
    }

    private static Checkpoint parse(byte[] bytes, String node) throws IOException {
        JsonNode tree = JSON.readTree(bytes);
        int version = tree.path("version").asInt();
        if (version > Checkpoint.VERSION) {
            throw new IOException("a newer agent wrote it, in format " + version);
        }
        if (version < 1) {
            throw new IOException("it is damaged");
        }
        Checkpoint checkpoint = JSON.treeToValue(tree, Checkpoint.class);
        if (!isWhole(checkpoint)) {
            throw new IOException("it is damaged");
        }
        if (!node.equals(checkpoint.node())) {
            throw new IOException("it belongs to node " + Printable.of(String.valueOf(checkpoint.node())));
        }
        return checkpoint;
    }

    private static boolean isWhole(Checkpoint checkpoint) {
        Balances balances = checkpoint.balances();
        if (balances == null || checkpoint.settings() == null) {
            return false;
        }
        Baseline baseline = balances.cpuBaseline();
        return (baseline == null || (baseline.source() != null && baseline.counters() != null))
                && Stream.of(balances.node(), balances.cpuAndMemory(), balances.reported())
                        .allMatch(balance -> balance != null && balance.joules() >= 0 && balance.gapSeconds() >= 0);
    }

    private void setAside() {
        try {
            Files.move(file, folder.resolve("checkpoint.json.unusable"), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            LOG.warn("cannot set {} aside: {}", file, e.toString());
        }
    }

    /** On return the checkpoint survives a power cut. On failure the one before it does. */
    public void save(Checkpoint checkpoint) throws IOException {
        DurableFile.replace(file, JSON.writeValueAsBytes(checkpoint));
    }
}
