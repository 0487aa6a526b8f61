package io.powermon.agent.host.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Steps through the length-delimited fields of one protobuf message, and skips all others. */
final class ProtobufFields {
    private static final int LONGEST_TEXT = 1024;

    private final ByteBuffer message;
    private long number;
    private ByteBuffer value = ByteBuffer.allocate(0);

    ProtobufFields(ByteBuffer message) {
        this.message = message;
    }

    boolean next() throws IOException {
        while (message.hasRemaining()) {
            long tag = varint();
            switch ((int) (tag & 7)) {
                case 0 -> varint();
                case 1 -> take(8);
                case 5 -> take(4);
                case 2 -> {
                    number = tag >>> 3;
                    value = take(varint());
                    return true;
                }
                default -> throw malformed();
            }
        }
        return false;
    }

    boolean is(int field) {
        return number == field;
    }

    ProtobufFields message() {
        return new ProtobufFields(value);
    }

    String text() throws IOException {
        if (value.remaining() > LONGEST_TEXT) {
            throw malformed();
        }
        return UTF_8.decode(value).toString();
    }

    private ByteBuffer take(long length) throws IOException {
        if (length < 0 || length > message.remaining()) {
            throw malformed();
        }
        ByteBuffer part = message.slice(message.position(), (int) length);
        message.position(message.position() + (int) length);
        return part;
    }

    private long varint() throws IOException {
        long result = 0;
        for (int shift = 0; shift < Long.SIZE && message.hasRemaining(); shift += 7) {
            byte next = message.get();
            result |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return result;
            }
        }
        throw malformed();
    }

    private static IOException malformed() {
        return new IOException("the reply is malformed");
    }
}
