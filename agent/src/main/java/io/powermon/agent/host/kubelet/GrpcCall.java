package io.powermon.agent.host.kubelet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One gRPC call on a Unix socket, bounded in size and time. The JDK's HTTP client cannot use such a socket, and grpc-java
 * needs Netty for it. One call needs little of HTTP/2 (RFC 9113): the reply's headers are never decoded.
 */
final class GrpcCall {
    static final int MAX_REPLY_BYTES = 2 << 20;

    private static final int MAX_FRAME_BYTES = 16_384;
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RST_STREAM = 3;
    private static final int SETTINGS = 4;
    private static final int PING = 6;
    private static final int GOAWAY = 7;
    private static final int WINDOW_UPDATE = 8;
    private static final short INITIAL_WINDOW_SIZE = 4;
    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;
    private static final int PADDED = 8;
    private static final int MESSAGE_PREFIX_BYTES = 5;

    /** The two ways of a connection. Each moves all of the bytes, or throws. */
    interface Connection {
        ByteBuffer read(int bytes) throws IOException;

        void write(ByteBuffer bytes) throws IOException;
    }

    private GrpcCall() {}

    /** Returns the reply's message. */
    static ByteBuffer withEmptyRequest(Path socket, String method, Duration timeout) throws IOException {
        try (var channel = SocketChannel.open(StandardProtocolFamily.UNIX);
                var selector = Selector.open()) {
            channel.configureBlocking(false);
            if (!channel.connect(UnixDomainSocketAddress.of(socket))) {
                throw new IOException("it accepts no connection");
            }
            var connection =
                    new TimedConnection(channel, channel.register(selector, 0), System.nanoTime() + timeout.toNanos());
            connection.write(request(method));
            return reply(connection);
        }
    }

    private static ByteBuffer request(String method) {
        ByteBuffer headers = ByteBuffer.allocate(256);
        List<String> words = List.of(
                ":method",
                "POST",
                ":scheme",
                "http",
                ":path",
                method,
                ":authority",
                "localhost",
                "content-type",
                "application/grpc",
                "te",
                "trailers");
        for (int i = 0; i < words.size(); i++) {
            if (i % 2 == 0) {
                headers.put((byte) 0); // a literal name and value
            }
            headers.put((byte) words.get(i).length()).put(words.get(i).getBytes(ISO_8859_1));
        }
        // Without the two larger windows, a reply over 64 KiB would wait for ever.
        int window = 2 * MAX_REPLY_BYTES;
        return ByteBuffer.allocate(512)
                .put("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(ISO_8859_1))
                .put(frame(
                        SETTINGS,
                        0,
                        0,
                        ByteBuffer.allocate(6)
                                .putShort(INITIAL_WINDOW_SIZE)
                                .putInt(window)
                                .flip()))
                .put(frame(
                        WINDOW_UPDATE,
                        0,
                        0,
                        ByteBuffer.allocate(4).putInt(window).flip()))
                .put(frame(HEADERS, END_HEADERS, 1, headers.flip()))
                .put(frame(DATA, END_STREAM, 1, ByteBuffer.allocate(MESSAGE_PREFIX_BYTES)))
                .flip();
    }

    static ByteBuffer frame(int type, int flags, int stream, ByteBuffer payload) {
        return ByteBuffer.allocate(9 + payload.remaining())
                .putInt(payload.remaining() << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .put(payload)
                .flip();
    }

    static ByteBuffer reply(Connection connection) throws IOException {
        var body = new ByteArrayOutputStream();
        while (true) {
            ByteBuffer header = connection.read(9);
            int length = header.getInt(0) >>> 8;
            int type = header.get(3) & 0xff;
            int flags = header.get(4);
            if (length > MAX_FRAME_BYTES || body.size() + length > MAX_REPLY_BYTES) {
                throw new IOException("the reply is over " + (MAX_REPLY_BYTES >> 20) + " MiB, or is not gRPC");
            }
            ByteBuffer payload = connection.read(length);
            if (type == RST_STREAM || type == GOAWAY || (type == DATA && (flags & PADDED) != 0)) {
                throw new IOException("the call was broken off");
            } else if ((type == SETTINGS || type == PING) && (flags & ACK) == 0) {
                connection.write(frame(type, ACK, 0, type == PING ? payload : ByteBuffer.allocate(0)));
            } else if (type == DATA) {
                body.write(payload.array(), payload.arrayOffset(), length);
            }
            if ((type == DATA || type == HEADERS) && (flags & END_STREAM) != 0) {
                return message(ByteBuffer.wrap(body.toByteArray()));
            }
        }
    }

    /** A call that failed has no message, which must not pass for an empty one. */
    private static ByteBuffer message(ByteBuffer body) throws IOException {
        if (body.remaining() < MESSAGE_PREFIX_BYTES || body.get() != 0 || body.getInt() != body.remaining()) {
            throw new IOException("the call was refused, or its reply is cut short");
        }
        return body;
    }

    private record TimedConnection(SocketChannel channel, SelectionKey key, long deadlineNanos) implements Connection {
        @Override
        public ByteBuffer read(int bytes) throws IOException {
            ByteBuffer buffer = ByteBuffer.allocate(bytes);
            while (buffer.hasRemaining()) {
                int read = channel.read(buffer);
                if (read < 0) {
                    throw new IOException("the connection was closed");
                }
                awaitIf(read == 0, SelectionKey.OP_READ);
            }
            return buffer.flip();
        }

        @Override
        public void write(ByteBuffer bytes) throws IOException {
            while (bytes.hasRemaining()) {
                awaitIf(channel.write(bytes) == 0, SelectionKey.OP_WRITE);
            }
        }

        private void awaitIf(boolean blocked, int operation) throws IOException {
            long millis = TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime());
            if (millis <= 0) {
                throw new IOException("no whole reply came in time");
            }
            if (blocked) {
                key.interestOps(operation).selector().select(ready -> {}, millis);
            }
        }
    }
}
