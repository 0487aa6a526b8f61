package io.powermon.operator.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Streams text into an HTTP response. A write waits for the client, so only one chunk is in memory, however slowly it
 * reads.
 */
final class ResponseWriter extends Writer {
    private static final int CHUNK_CHARS = 64 * 1024;

    /** {@code curl --limit-rate} reads megabytes at once, and then nothing until its average is right again. */
    private static final long BYTES_THAT_EARN_A_PAUSE = 512 * 1024;

    /** Ends before the server's idle timeout. */
    private static final int MOST_PAUSES = 9;

    private final HttpServerResponse response;
    private final Duration stallTimeout;
    private final StringBuilder chunk = new StringBuilder();
    private final Map<String, String> headers = new HashMap<>();
    private CompletableFuture<?> lastWrite = CompletableFuture.completedFuture(null);
    private boolean begun;
    private final long startNanos = System.nanoTime();
    private long bytes;

    /** A write fails if the client has read nothing for the time of {@code stallTimeout}, or longer if it is ahead. */
    ResponseWriter(HttpServerResponse response, Duration stallTimeout) {
        this.stallTimeout = stallTimeout;
        this.response = response;
    }

    void setType(String type) {
        headers.put("Content-Type", type + "; charset=utf-8");
    }

    void setFileName(String name) {
        headers.put("Content-Disposition", "attachment; filename=\"" + name + "\"");
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        chunk.append(text, offset, length);
        flushIfFull();
    }

    @Override
    public Writer append(CharSequence text) throws IOException {
        chunk.append(text);
        flushIfFull();
        return this;
    }

    private void flushIfFull() throws IOException {
        if (chunk.length() >= CHUNK_CHARS && !Character.isHighSurrogate(chunk.charAt(chunk.length() - 1))) {
            flush();
        }
    }

    /** Until the first one, a failure can still be answered with its own status. */
    @Override
    public void flush() throws IOException {
        send(chunk.toString().getBytes(UTF_8));
        chunk.setLength(0);
    }

    /** For a body that is no text. Flush it before closing this. */
    OutputStream asBytes(String type) {
        headers.put("Content-Type", type);
        return new BufferedOutputStream(
                new OutputStream() {
                    @Override
                    public void write(int one) throws IOException {
                        send(new byte[] {(byte) one});
                    }

                    @Override
                    public void write(byte[] some, int offset, int length) throws IOException {
                        send(Arrays.copyOfRange(some, offset, offset + length));
                    }
                },
                CHUNK_CHARS);
    }

    private void send(byte[] encoded) throws IOException {
        try {
            lastWrite.get(longestPauseNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("the client does not read", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        if (!begun) {
            headers.forEach(response::putHeader);
            response.setChunked(true);
            begun = true;
        }
        bytes += encoded.length;
        lastWrite = response.write(Buffer.buffer(encoded)).toCompletionStage().toCompletableFuture();
    }

    private long longestPauseNanos() {
        long pause = stallTimeout.toNanos();
        double earned = (double) pause * bytes / BYTES_THAT_EARN_A_PAUSE - (System.nanoTime() - startNanos);
        return Math.max(pause, Math.min(MOST_PAUSES * pause, (long) earned));
    }

    @Override
    public void close() throws IOException {
        flush();
        response.end();
    }

    /** Drops the connection without the last chunk, which tells the client that the reply is cut short. */
    boolean abortIfBegun() {
        if (begun) {
            response.reset();
        }
        return begun;
    }
}
