package io.powermon.agent.metrics.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves HTTP on one thread, with at most 16 connections. The JDK's server can cap its connections too, but then closes
 * the newest: in a trial, 16 idle sockets made it refuse a liveness probe. This one drops the oldest.
 */
public final class BoundedServer implements AutoCloseable {
    public static final int MAX_CONNECTIONS = 16;

    private static final Logger LOG = LoggerFactory.getLogger(BoundedServer.class);
    private static final int BACKLOG = 1024;
    private static final long TIME_LIMIT_NANOS = Duration.ofSeconds(10).toNanos();

    private final ServerSocketChannel listener;
    private final Selector selector;
    private final Router router;
    private final Deque<Connection> connections = new ArrayDeque<>();
    private volatile boolean closed;

    public BoundedServer(InetSocketAddress address, Map<String, Supplier<Response>> routes) throws IOException {
        router = new Router(routes);
        selector = Selector.open();
        listener = ServerSocketChannel.open();
        listener.setOption(StandardSocketOptions.SO_REUSEADDR, true)
                .bind(address, BACKLOG)
                .configureBlocking(false);
        listener.register(selector, SelectionKey.OP_ACCEPT);
    }

    public int port() {
        return listener.socket().getLocalPort();
    }

    /** Returns when the server is closed. */
    public void serve() {
        try (selector;
                listener) {
            while (!closed) {
                selector.select(this::advance, connections.isEmpty() ? 0 : 1000);
                while (!connections.isEmpty()
                        && System.nanoTime() - connections.getFirst().openedNanos > TIME_LIMIT_NANOS) {
                    connections.getFirst().drop();
                }
            }
            List.copyOf(connections).forEach(Connection::drop);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void advance(SelectionKey key) {
        if (key.attachment() instanceof Connection connection) {
            connection.advance(key);
        } else {
            accept();
        }
    }

    /** One for each round, so that a request that has arrived is read before a flood can push it out. */
    private void accept() {
        try {
            SocketChannel channel = listener.accept();
            if (channel == null) {
                return;
            }
            if (connections.size() == MAX_CONNECTIONS) {
                connections.getFirst().drop();
            }
            Connection connection = new Connection(channel);
            connections.addLast(connection);
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, connection);
        } catch (IOException e) {
            // Out of descriptors, most likely. The listener stays ready, so without a pause this would spin.
            LOG.debug("cannot accept a connection", e);
            LockSupport.parkNanos(100_000_000);
        }
    }

    @Override
    public void close() {
        closed = true;
        selector.wakeup();
    }

    private final class Connection {
        private final SocketChannel channel;
        private final long openedNanos = System.nanoTime();
        private @Nullable ByteBuffer request;
        private @Nullable ByteBuffer response;

        Connection(SocketChannel channel) {
            this.channel = channel;
        }

        void advance(SelectionKey key) {
            try {
                if (response == null) {
                    response = readRequest();
                }
                if (response != null) {
                    channel.write(response);
                    if (response.hasRemaining()) {
                        key.interestOps(SelectionKey.OP_WRITE);
                    } else {
                        drop();
                    }
                }
            } catch (IOException clientWentAway) {
                drop();
            }
        }

        /** Returns the response, once the request is whole. */
        private @Nullable ByteBuffer readRequest() throws IOException {
            if (request == null) {
                request = ByteBuffer.allocate(Router.MAX_REQUEST_BYTES);
            }
            if (channel.read(request) < 0) {
                throw new EOFException();
            }
            return router.answer(new String(request.array(), request.arrayOffset(), request.position(), ISO_8859_1));
        }

        void drop() {
            connections.remove(this);
            try {
                channel.close();
            } catch (IOException e) {
                LOG.debug("cannot close a connection", e);
            }
        }
    }
}
