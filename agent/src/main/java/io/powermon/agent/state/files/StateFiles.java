package io.powermon.agent.state.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.powermon.agent.json.Json;
import io.powermon.energy.Printable;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes the JSON files in the state folder. Each has a {@code version} and names its {@code node}. */
public final class StateFiles {
    private static final Logger LOG = LoggerFactory.getLogger(StateFiles.class);
    private static final int MAX_BYTES = 2 << 20;
    private static final String DAMAGED = "it is damaged";

    /**
     * A kind of file.
     *
     * @param version the newest that this agent reads
     * @param isWhole whether a parsed file has all that it needs
     * @param ifLost tells the admin what it means that such a file cannot be used
     */
    public record Format<T>(Class<T> type, int version, Predicate<T> isWhole, String ifLost) {}

    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private StateFiles() {}

    /** Empty if the file is missing. One that is damaged, newer or another node's is set aside, and is empty too. */
    public static <T> Optional<T> read(Path file, Format<T> format, String node) throws IOException {
        Optional<JsonNode> tree = readTree(file);
        return tree.isEmpty() ? Optional.empty() : bind(tree.get(), file, format, node);
    }

    /** Empty if the file is missing, and a missing node if it holds no JSON. */
    public static Optional<JsonNode> readTree(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(Json.MAPPER.readTree(in.readNBytes(MAX_BYTES)));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (JsonProcessingException | CharConversionException damaged) {
            LOG.debug("cannot parse {}", file, damaged);
            return Optional.of(MissingNode.getInstance());
        } catch (IOException e) {
            throw new IOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** As {@link #read}, for JSON that came from that file. */
    public static <T> Optional<T> bind(JsonNode tree, Path file, Format<T> format, String node) throws IOException {
        String problem = DAMAGED;
        int version = tree.path("version").asInt();
        String owner = tree.path("node").asText();
        if (version > format.version) {
            problem = "a newer agent wrote it, in format " + version;
        } else if (!owner.isEmpty() && !owner.equals(node)) {
            problem = "it belongs to node " + Printable.of(owner);
        } else if (version >= 1 && !owner.isEmpty()) {
            try {
                T content = Json.MAPPER.treeToValue(tree, format.type);
                if (format.isWhole.test(content)) {
                    return Optional.of(content);
                }
            } catch (JsonProcessingException damaged) {
                LOG.debug("cannot parse {}", file, damaged);
            }
        }
        setAside(file, format, problem);
        return Optional.empty();
    }

    /** Renames a file that cannot be used, so that it is not overwritten. */
    private static void setAside(Path file, Format<?> format, String problem) throws IOException {
        LOG.warn("cannot use {}: {}; {}", file, problem, format.ifLost);
        Files.move(file, file.resolveSibling(file.getFileName() + ".unusable"), StandardCopyOption.REPLACE_EXISTING);
    }

    /** For a file whose reading has failed. */
    public static void setAsideIfPossible(Path file, Format<?> format, IOException cause) {
        try {
            setAside(file, format, String.valueOf(cause.getMessage()));
        } catch (IOException e) {
            LOG.warn("cannot set {} aside: {}", file, e.toString());
        }
    }

    /** Replaces a file with JSON, and returns the size in bytes. On failure the old content is on the disk. */
    public static int write(Path file, Object content) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(content);
        replace(file, out -> out.write(json));
        return json.length;
    }

    /** On return the new content is on the disk. On failure the old one is. */
    static void replace(Path file, Content content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try (FileChannel out = FileChannel.open(
                draft, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            try {
                content.writeTo(Channels.newOutputStream(out));
                out.force(false);
            } catch (IOException e) {
                out.truncate(0); // the draft may hold the disk's last free blocks
                throw e;
            }
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        syncFolderOf(file);
    }

    /** Makes its rename or deletion survive a power cut. */
    public static void syncFolderOf(Path file) throws IOException {
        try (FileChannel directory = FileChannel.open(file.toAbsolutePath().getParent())) {
            directory.force(true);
        }
    }
}
