package io.powermon.agent.source.ipmi;

import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.Arrays;

/** A reply's bytes. Offset 0 is the completion code, and numbers are little-endian. */
public final class Reply {
    public static final int OK = 0x00;
    public static final int TIMEOUT = 0xC3;
    public static final int RESERVATION_CANCELLED = 0xC5;
    private static final int UNSPECIFIED = 0xFF;

    private final Request request;
    private final byte[] bytes;

    public Reply(Request request, byte[] bytes) {
        this.request = request;
        this.bytes = bytes.clone();
    }

    public int code() {
        return bytes.length == 0 ? UNSPECIFIED : u8(0);
    }

    public int length() {
        return bytes.length;
    }

    public boolean succeeded(int minLength) {
        return code() == OK && bytes.length >= minLength;
    }

    /** This reply, if it is a success with at least that many bytes. */
    public Reply expect(int minLength) throws SourceFault {
        if (!succeeded(minLength)) {
            throw fault(minLength);
        }
        return this;
    }

    public int u8(int offset) {
        return bytes[offset] & 0xFF;
    }

    public int u16(int offset) {
        return u8(offset) | (u8(offset + 1) << 8);
    }

    public long u32(int offset) {
        return u16(offset) | ((long) u16(offset + 2) << 16);
    }

    public byte[] slice(int offset, int maxCount) {
        return Arrays.copyOfRange(bytes, offset, Math.min(bytes.length, offset + maxCount));
    }

    private SourceFault fault(int minLength) {
        String what = "%s (code %02X)".formatted(request.name(), code());
        return switch (code()) {
            case OK ->
                SourceFault.failing("short reply to %s: %d bytes of %d; update the BMC's firmware"
                        .formatted(request.name(), bytes.length, minLength));
            case TIMEOUT ->
                new SourceFault(
                        SourceState.Failing,
                        SourceFault.Kind.TIMEOUT,
                        "the BMC timed out on " + what + "; reset it if this lasts");
            case 0xC0, 0xD0, 0xD1, 0xD2 ->
                new SourceFault(SourceState.Busy, "the BMC is busy, starting or updating: " + what);
            case 0xC1, 0xC2, 0xC6, 0xC7, 0xC8, 0xC9, 0xCC, 0xCD ->
                SourceFault.unsupported("the BMC does not support " + what);
            case 0xCB -> SourceFault.absent("the BMC has no data for " + what);
            case 0xD4 ->
                new SourceFault(SourceState.Denied, "the BMC refuses " + what + "; allow in-band IPMI in its settings");
            case 0xD5, 0xD6 -> SourceFault.failing("the BMC has turned off " + what + "; check its power settings");
            case 0x6F -> SourceFault.unsupported("the BMC needs a licence for " + what);
            default -> SourceFault.failing("the BMC failed " + what);
        };
    }
}
