package io.powermon.e2e.hardware;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Listens on a Unix socket, with a thread for each client. */
final class SocketServer implements AutoCloseable {
    private final ServerSocketChannel listener;
    private final Path socket;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    interface Conversation {
        void hold(SocketChannel client) throws IOException, InterruptedException;
    }

    SocketServer(Path socket, Conversation conversation) throws IOException {
        this.socket = socket;
        Files.createDirectories(socket.getParent());
        Files.deleteIfExists(socket);
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        threads.execute(() -> acceptAll(conversation));
    }

    private void acceptAll(Conversation conversation) {
        try {
            while (true) {
                SocketChannel client = listener.accept();
                threads.execute(() -> {
                    try (client) {
                        conversation.hold(client);
                    } catch (IOException | InterruptedException ended) {
                        // The client went away, or the server is closing.
                    }
                });
            }
        } catch (IOException closed) {
            threads.shutdownNow();
        }
    }

    static ByteBuffer read(SocketChannel client, int count) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.hasRemaining()) {
            if (client.read(bytes) < 0) {
                throw new EOFException();
            }
        }
        return bytes.flip();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        Files.deleteIfExists(socket);
    }
}
