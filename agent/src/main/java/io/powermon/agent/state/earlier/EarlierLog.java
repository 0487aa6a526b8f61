package io.powermon.agent.state.earlier;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * Reads a write-ahead log of agent 0.1.0, which holds later contents of a base file. An entry starts a block, with a
 * version, a length, and a CRC-32 of the base and the content.
 */
final class EarlierLog {
    private static final int VERSION = 1;
    private static final int BLOCK_BYTES = 4096;
    private static final int FILE_BYTES = 64 * BLOCK_BYTES;

    private EarlierLog() {}

    /** Empty if there is no whole log, or nothing in it is later than the base. */
    static Optional<byte[]> latest(Path file, Path baseFile) throws IOException {
        if (file.toFile().length() != FILE_BYTES) {
            return Optional.empty();
        }
        byte[] base = Files.readAllBytes(baseFile);
        ByteBuffer log = ByteBuffer.wrap(Files.readAllBytes(file));
        for (int start = FILE_BYTES - BLOCK_BYTES; start >= 0; start -= BLOCK_BYTES) {
            int version = log.position(start).getInt();
            int length = log.getInt();
            int storedCrc = log.getInt();
            if (version == VERSION && length >= 0 && length <= log.remaining()) {
                byte[] content = new byte[length];
                log.get(content);
                var crc = new CRC32();
                crc.update(base);
                crc.update(content);
                if (storedCrc == (int) crc.getValue()) {
                    return Optional.of(content);
                }
            }
        }
        return Optional.empty();
    }
}
