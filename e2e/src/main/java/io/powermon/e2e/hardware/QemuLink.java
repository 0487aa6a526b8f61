package io.powermon.e2e.hardware;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Connects a simulated BMC to QEMU's {@code ipmi-bmc-extern}, which speaks OpenIPMI's "VM" serial protocol. */
public final class QemuLink implements AutoCloseable {
    private static final int END_OF_MESSAGE = 0xA0;
    private static final int END_OF_CONTROL = 0xA1;
    private static final int ESCAPE = 0xAA;

    private final SimulatedBmc bmc;
    private final SocketServer server;

    public QemuLink(Path socket, SimulatedBmc bmc) throws IOException {
        this.bmc = bmc;
        server = new SocketServer(socket, this::serve);
    }

    private void serve(SocketChannel qemu) throws IOException, InterruptedException {
        var message = new ByteArrayOutputStream();
        boolean escaped = false;
        while (true) {
            int next = SocketServer.read(qemu, 1).get() & 0xFF;
            if (next == END_OF_MESSAGE) {
                answer(qemu, message.toByteArray());
            }
            if (next == END_OF_MESSAGE || next == END_OF_CONTROL) {
                message.reset();
            } else if (next != ESCAPE) {
                message.write(escaped ? next & ~0x10 : next);
            }
            escaped = next == ESCAPE;
        }
    }

    /** A message is a tag, the network function and LUN, the command, data and a checksum. */
    private void answer(SocketChannel qemu, byte[] message) throws IOException, InterruptedException {
        var command = IpmiCommand.of(
                0x20,
                0,
                message[1] & 3,
                (message[1] & 0xFF) >> 2,
                message[2] & 0xFF,
                Arrays.copyOfRange(message, 3, message.length - 1));
        SimulatedBmc.Answer answer = bmc.answer(command);
        if (answer.reply().length == 0) {
            return; // QEMU makes up completion code C3 after 4 s
        }
        Thread.sleep(answer.delay().toMillis());
        ByteBuffer reply = ByteBuffer.allocate(answer.reply().length + 4);
        reply.put((byte) (message[0] ^ (answer.misdirected() ? 0x80 : 0)))
                .put((byte) (message[1] | 0x04))
                .put(message[2])
                .put(answer.reply());
        reply.put((byte) -IntStream.range(0, reply.position()).map(reply::get).sum())
                .flip();

        var framed = new ByteArrayOutputStream();
        while (reply.hasRemaining()) {
            int next = reply.get() & 0xFF;
            boolean special = next == END_OF_MESSAGE || next == END_OF_CONTROL || next == ESCAPE;
            if (special) {
                framed.write(ESCAPE);
            }
            framed.write(special ? next | 0x10 : next);
        }
        framed.write(END_OF_MESSAGE);
        qemu.write(ByteBuffer.wrap(framed.toByteArray()));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
