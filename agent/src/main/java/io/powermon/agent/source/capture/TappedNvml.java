package io.powermon.agent.source.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.powermon.agent.source.gpu.nvml.NvmlLibrary;
import io.powermon.energy.reading.SourceFault;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A call's answer is its return code, and then each of its buffers in hex. One thread calls it. */
final class TappedNvml implements NvmlLibrary.Loader {
    private static final HexFormat HEX = HexFormat.of();

    private final HardwareTap tap;
    private final NvmlLibrary.Loader loader;
    private final Map<String, Integer> uuidNumbers = new HashMap<>();

    /** Ends the whole session, since a call that hangs leaves every GPU without a reading. */
    private static final class Hang extends RuntimeException {
        Hang(String reason) {
            super(reason, null, false, false);
        }

        /** It becomes the GPUs' reason. */
        @Override
        @SuppressWarnings("OverrideThrowableToString")
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    TappedNvml(HardwareTap tap, NvmlLibrary.Loader loader) {
        this.tap = tap;
        this.loader = loader;
    }

    @Override
    public NvmlLibrary load() throws SourceFault {
        Optional<NvmlLibrary> library = tap.open("nvml load", loader::load);
        return (function, arguments) -> {
            var question = new StringJoiner(" ").add(function);
            Stream.of(arguments)
                    .forEach(each ->
                            question.add(each instanceof ByteBuffer buffer ? "[" + hex(buffer) + "]" : "" + each));
            List<ByteBuffer> buffers = Stream.of(arguments)
                    .filter(ByteBuffer.class::isInstance)
                    .map(ByteBuffer.class::cast)
                    .toList();
            try {
                return tap.ask(
                        question.toString(),
                        () -> answer(function, library.orElseThrow().call(function, arguments), buffers),
                        answer -> fill(buffers, answer));
            } catch (SourceFault unanswered) {
                if (unanswered.kind() == SourceFault.Kind.TIMEOUT) {
                    throw new Hang(unanswered.reason());
                }
                return NvmlLibrary.FUNCTION_NOT_FOUND; // the capture lacks this call
            }
        };
    }

    private String answer(String function, int code, List<ByteBuffer> buffers) {
        var answer = new StringJoiner(" ").add("" + code);
        buffers.forEach(buffer -> answer.add(function.endsWith("UUID") ? pseudonym(hex(buffer)) : hex(buffer)));
        return answer.toString();
    }

    private String pseudonym(String uuidInHex) {
        String uuid = new String(HEX.parseHex(uuidInHex), ISO_8859_1);
        int number = uuidNumbers.computeIfAbsent(uuid, first -> uuidNumbers.size() + 1);
        return HEX.formatHex(((uuid.startsWith("MIG") ? "MIG-" : "GPU-") + number).getBytes(ISO_8859_1));
    }

    private static int fill(List<ByteBuffer> buffers, String answer) {
        String[] parts = answer.split(" ", buffers.size() + 1);
        for (int i = 0; i < buffers.size(); i++) {
            ByteBuffer buffer = buffers.get(i);
            buffer.put(0, new byte[buffer.capacity()]).put(0, HEX.parseHex(parts[i + 1]));
        }
        return Integer.parseInt(parts[0]);
    }

    /** Without the zeros at its end. */
    private static String hex(ByteBuffer buffer) {
        int length = buffer.capacity();
        while (length > 0 && buffer.get(length - 1) == 0) {
            length--;
        }
        byte[] bytes = new byte[length];
        buffer.get(0, bytes);
        return HEX.formatHex(bytes);
    }

    @Override
    public boolean isOverridden() {
        return loader.isOverridden();
    }

    @Override
    public void forget() {
        loader.forget();
    }
}
