package io.powermon.agent.host.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.agent.host.cgroups.PodName;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PodResourcesFuzzTest {
    private static final byte[] LIST = field(
            1,
            text(1, "train"),
            text(2, "lab"),
            field(
                    3,
                    text(1, "main"),
                    field(2, text(1, "nvidia.com/gpu"), text(2, "GPU-1"), text(2, "GPU-2")),
                    new byte[] {3 << 3, (byte) 0x80, 1}),
            field(
                    3,
                    text(1, "sidecar"),
                    field(2, text(1, "nvidia.com/gpu"), text(2, "GPU-1")),
                    field(
                            5,
                            text(2, "claim"),
                            field(4, text(2, "gpu.nvidia.com"), text(3, "pool"), text(4, "gpu-3")),
                            field(4, text(2, "gpu.nvidia.com"), text(4, "gpu-4"), text(5, "share")))));

    private static byte[] text(int number, String text) {
        return field(number, text.getBytes(UTF_8));
    }

    private static byte[] field(int number, byte[]... parts) {
        byte[] content = join(parts);
        var out = new ByteArrayOutputStream();
        out.write(number << 3 | 2);
        int length = content.length;
        for (; length > 127; length >>= 7) {
            out.write(length | 0x80);
        }
        out.write(length);
        return join(out.toByteArray(), content);
    }

    private static byte[] join(byte[]... parts) {
        var out = new ByteArrayOutputStream();
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private static byte[] frame(int type, int flags, byte[] payload) {
        return GrpcCall.frame(type, flags, 1, ByteBuffer.wrap(payload)).array();
    }

    /** Settings, a ping, headers, the message in frames, and trailers. */
    private static byte[] reply(byte[] message) {
        byte[] body = join(ByteBuffer.allocate(5).putInt(1, message.length).array(), message);
        var out = new ByteArrayOutputStream();
        out.writeBytes(join(frame(4, 0, new byte[6]), frame(6, 0, new byte[8]), frame(1, 4, new byte[3])));
        for (int from = 0; from < body.length; from += 16_384) {
            out.writeBytes(frame(0, 0, Arrays.copyOfRange(body, from, Math.min(body.length, from + 16_384))));
        }
        return join(out.toByteArray(), frame(1, 5, new byte[3]));
    }

    private static Set<Allocation> receive(byte[] bytes) throws IOException {
        ByteBuffer incoming = ByteBuffer.wrap(bytes);
        return PodResources.parse(GrpcCall.reply(new GrpcCall.Connection() {
            @Override
            public ByteBuffer read(int count) throws IOException {
                if (count > incoming.remaining()) {
                    throw new EOFException();
                }
                byte[] part = new byte[count];
                incoming.get(part);
                return ByteBuffer.wrap(part);
            }

            @Override
            public void write(ByteBuffer acknowledgement) {}
        }));
    }

    @Test
    void devicePluginsAndDraAreReadAndEachDeviceCountsOnceForAPod() throws IOException {
        var pod = new PodName("lab", "train");

        assertThat(receive(reply(LIST)))
                .containsExactlyInAnyOrder(
                        new Allocation(pod, "nvidia.com/gpu", "GPU-1", "", false),
                        new Allocation(pod, "nvidia.com/gpu", "GPU-2", "", false),
                        new Allocation(pod, "gpu.nvidia.com", "gpu-3", "claim", false),
                        new Allocation(pod, "gpu.nvidia.com", "gpu-4", "", false));
    }

    @Test
    void anEmptyListHasNoPodsButACallWithNoMessageIsAnError() throws IOException {
        assertThat(receive(reply(new byte[0]))).isEmpty();
        assertThatThrownBy(() -> receive(frame(1, 5, new byte[3]))).hasMessageContaining("refused");
    }

    @Test
    void aReplyIsBoundedInBytesAndInDevices() {
        byte[][] ids = IntStream.rangeClosed(0, PodResources.MAX_ALLOCATIONS)
                .mapToObj(id -> text(2, "GPU-" + id))
                .toArray(byte[][]::new);

        assertThatThrownBy(() -> receive(reply(new byte[GrpcCall.MAX_REPLY_BYTES])))
                .hasMessageContaining("over 2 MiB");
        assertThatThrownBy(() -> receive(reply(field(1, field(3, field(2, ids))))))
                .hasMessageContaining("over 10000 devices");
    }

    @Test
    void aKubeletThatNeverAnswersEndsTheCall(@TempDir Path folder) throws IOException {
        Path socket = folder.resolve("kubelet.sock");
        try (var silent = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            silent.bind(UnixDomainSocketAddress.of(socket));

            assertThatThrownBy(() -> PodResources.list(socket, Duration.ofMillis(50)))
                    .hasMessageContaining("in time");
        }
    }

    @Test
    void anyBytesGiveAllocationsOrAnIoException() {
        var random = new Random(1);
        int refused = 0;
        int rounds = Integer.getInteger("fuzz.rounds", 20_000);
        for (int round = 0; round < rounds; round++) {
            // Half of the damage is within a well-framed message, or little would reach the parser.
            byte[] bytes = round % 2 == 0 ? damaged(reply(LIST), random) : reply(damaged(LIST, random));
            try {
                assertThat(receive(bytes)).hasSizeLessThan(bytes.length);
            } catch (IOException expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(rounds / 10, rounds * 9 / 10);
    }

    private static byte[] damaged(byte[] whole, Random random) {
        byte[] bytes =
                Arrays.copyOf(whole, random.nextInt(8) == 0 ? random.nextInt(1, whole.length + 9) : whole.length);
        for (int edit = random.nextInt(4); edit > 0; edit--) {
            int at = random.nextInt(bytes.length);
            Arrays.fill(bytes, at, Math.min(bytes.length, at + (random.nextInt(5) == 0 ? 10 : 1)), (byte)
                    (random.nextBoolean() ? -1 : random.nextInt()));
        }
        return bytes;
    }
}
