package io.powermon.agent.state.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.agent.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * A log that keeps its last two entries, in two slots that are overwritten in turn. A torn write leaves the other slot
 * whole. The file keeps its size, so a write needs no free space, and on ext4 it costs a sixth of replacing a file.
 *
 * <p>An entry is JSON in gzip, which brings its own length and checksum.
 */
public final class SlotLog {
    /** An entry takes about 100 bytes for each pod. */
    public static final int SLOT_BYTES = 1 << 20;

    private static final int FILE_BYTES = 2 * SLOT_BYTES;
    private static final int BLOCK_BYTES = 4096;

    private final Path file;

    public SlotLog(Path file) {
        this.file = file;
    }

    /** The JSON in slot 0 or 1. Empty if that is torn or damaged. */
    public Optional<JsonNode> read(int slot) throws IOException {
        try (FileChannel channel = FileChannel.open(file);
                InputStream in =
                        new GZIPInputStream(Channels.newInputStream(channel.position((long) slot * SLOT_BYTES)))) {
            // Jackson would stop before the checksum.
            return Optional.of(Json.MAPPER.readTree(in.readAllBytes()));
        } catch (ZipException | EOFException | JsonProcessingException damaged) {
            return Optional.empty();
        }
    }

    /** False if the file is missing or cut short. */
    public boolean isWhole() {
        return file.toFile().length() == FILE_BYTES;
    }

    /** On return the entry is on the disk. A file that is not whole is made anew, with the entry in both slots. */
    public void write(int slot, Object content) throws IOException {
        byte[] entry = entryOf(content);
        if (!isWhole()) {
            StateFiles.replace(file, out -> {
                fillSlot(out, entry);
                fillSlot(out, entry);
            });
            return;
        }
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(out.position((long) slot * SLOT_BYTES)).write(entry);
            out.force(false);
        }
    }

    /** Makes the file not whole, and keeps its entries. That needs no free space. */
    public void cutShort() throws IOException {
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
            out.truncate(FILE_BYTES - 1).force(false);
        }
    }

    /** Zeros fill its last block. There is at least one, so that no remains of a longer entry pass for more gzip. */
    private static byte[] entryOf(Object content) throws IOException {
        var bytes = new ByteArrayOutputStream(BLOCK_BYTES);
        try (var gzip = new FastGzip(bytes)) {
            Json.MAPPER.writeValue(gzip, content);
        }
        if (bytes.size() >= SLOT_BYTES) {
            throw new IOException("the state takes %d bytes, which do not fit".formatted(bytes.size()));
        }
        bytes.writeBytes(new byte[BLOCK_BYTES - bytes.size() % BLOCK_BYTES]);
        return bytes.toByteArray();
    }

    private static void fillSlot(OutputStream out, byte[] entry) throws IOException {
        out.write(entry);
        byte[] zeros = new byte[BLOCK_BYTES];
        for (int written = entry.length; written < SLOT_BYTES; written += BLOCK_BYTES) {
            out.write(zeros);
        }
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BLOCK_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
