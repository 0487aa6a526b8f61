package io.powermon.e2e.hardware;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** The other half of {@code ipmi-stand-in.c}. Like the kernel, it admits 30 handles and shows their count in sysfs. */
public final class DriverStandIn implements AutoCloseable {
    private static final int MAX_USERS = 30;
    private static final byte EBUSY = 16;
    private static final int FRAME_HEADER = 15;
    private static final int FRAME = FRAME_HEADER + 272;

    private final SimulatedBmc bmc;
    private final Path userCount;
    private final SocketServer server;
    private int users;
    private int mostUsers;
    private String lastClient = "";
    private Map<String, Leak> leaks = Map.of();

    public enum Leak {
        /** Closing the device does nothing. */
        DEVICE_HANDLES(0xFF),
        /** Each open also opens 20 ordinary files. */
        ORDINARY_HANDLES(0xFE);

        private final int verdict;

        Leak(int verdict) {
            this.verdict = verdict;
        }
    }

    /** The device is {@code dev/ipmi/0} under the root. */
    public DriverStandIn(Path hostRoot, SimulatedBmc bmc) throws IOException {
        this.bmc = bmc;
        userCount = Files.createDirectories(hostRoot.resolve("sys/class/ipmi/ipmi0/device"))
                .resolve("nr_users");
        Files.writeString(userCount, "00\n");
        server = new SocketServer(hostRoot.resolve("dev/ipmi/0"), this::serve);
    }

    /** Makes the pod that last opened the device leak. Its replacement will not. */
    public synchronized void leak(Leak kind) {
        leaks = Map.of(lastClient, kind);
    }

    public synchronized int users() {
        return users;
    }

    /** The most handles that were ever open at once. */
    public synchronized int mostUsers() {
        return mostUsers;
    }

    private void serve(SocketChannel client) throws IOException {
        byte verdict = open(US_ASCII.decode(SocketServer.read(client, 64)).toString());
        try {
            client.write(ByteBuffer.wrap(new byte[] {verdict}));
            while (verdict != EBUSY) {
                answer(client, SocketServer.read(client, FRAME));
            }
        } finally {
            if (verdict != EBUSY) {
                count(-1);
            }
        }
    }

    private synchronized byte open(String client) throws IOException {
        if (users == MAX_USERS) {
            return EBUSY;
        }
        count(1);
        lastClient = client;
        Leak leak = leaks.get(client);
        return (byte) (leak == null ? 0 : leak.verdict);
    }

    private synchronized void count(int change) throws IOException {
        users += change;
        mostUsers = Math.max(mostUsers, users);
        Files.writeString(
                userCount, "%02d\n".formatted(users), StandardOpenOption.WRITE); // in place, so it is never empty
    }

    private void answer(SocketChannel client, ByteBuffer frame) {
        byte[] data = new byte[frame.getShort(13)];
        frame.get(FRAME_HEADER, data);
        var command = IpmiCommand.of(
                frame.get(8) & 0xFF, frame.get(9), frame.get(10), frame.get(11), frame.get(12) & 0xFF, data);
        SimulatedBmc.Answer answer = bmc.answer(command);
        if (answer.reply().length == 0) {
            return;
        }
        frame.putLong(0, frame.getLong(0) - (answer.misdirected() ? 1 : 0)).put(11, (byte) (command.netFn() | 1));
        frame.putShort(13, (short) answer.reply().length).put(FRAME_HEADER, answer.reply());
        Executor when = answer.delay().isZero()
                ? Runnable::run
                : CompletableFuture.delayedExecutor(answer.delay().toMillis(), TimeUnit.MILLISECONDS, Runnable::run);
        when.execute(() -> {
            try {
                client.write(frame);
            } catch (IOException closed) {
                // The kernel too drops a reply whose handle has been closed.
            }
        });
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
