package io.powermon.agent.source.ipmi.sdr;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.ipmi.FakeBmc;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.energy.reading.SourceFault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A BMC's SDR repository and sensors. Records have the ids 0x10, 0x20 and so on. */
final class FakeRepository {
    final List<byte[]> records = new ArrayList<>();
    final Map<String, String> readings = new HashMap<>();
    final FakeClock clock = new FakeClock();
    Function<Request, String> quirk = request -> null;
    int reservation;
    int lastNextId = 0xFFFF;
    final FakeBmc bmc = new FakeBmc(this::answer);

    /** A board's sensor that reads ten times its raw value. The result may be edited. */
    byte[] add(String name, int number, int raw) {
        byte[] record = new byte[48 + name.length()];
        ByteBuffer.wrap(record)
                .put(2, FakeBmc.hex("51 01"))
                .put(4, (byte) (record.length - 5))
                .put(5, FakeBmc.hex("20 00"))
                .put(7, (byte) number)
                .put(8, (byte) 7)
                .put(21, (byte) 6)
                .put(24, (byte) 10)
                .put(47, (byte) (0xC0 | name.length()))
                .put(48, name.getBytes(ISO_8859_1));
        records.add(record);
        readings.put("32/0/0/" + number, "00 %02x c0".formatted(raw));
        return record;
    }

    static boolean isGet(Request request) {
        return request.command() == 0x23;
    }

    static int id(Request get) {
        return u16(get, 2);
    }

    private static int u16(Request request, int offset) {
        return ByteBuffer.wrap(request.data()).order(ByteOrder.LITTLE_ENDIAN).getChar(offset);
    }

    MeterRig rig(String... names) {
        return new MeterRig(
                clock, null, List.of(new SensorSource(bmc, new RepositoryCache(clock), List.of(names))), List.of());
    }

    Repository walk() throws SourceFault {
        try (var session = bmc.open()) {
            return new RepositoryWalk(clock)
                    .advance(session, RepositoryWalk.NO_PAUSE)
                    .orElseThrow();
        }
    }

    private byte[] answer(Request request) {
        String odd = quirk.apply(request);
        return FakeBmc.hex(odd != null ? odd : usual(request));
    }

    String usual(Request request) {
        var to = request.to();
        return switch (request.command()) {
            case 0x20 -> "00 51" + le(records.size()) + "00".repeat(11);
            case 0x22 -> "00" + le(++reservation);
            case 0x23 -> part(request);
            default ->
                readings.getOrDefault(
                        "%d/%d/%d/%d".formatted(to.controller(), to.channel(), to.lun(), request.data()[0] & 0xFF),
                        "cb");
        };
    }

    private String part(Request get) {
        int index = Math.max(0, id(get) / 0x10 - 1);
        int offset = get.data()[4] & 0xFF;
        if (u16(get, 0) != reservation) {
            return "c5";
        }
        byte[] record = records.get(index);
        return "00" + le(index + 1 < records.size() ? (index + 2) * 0x10 : lastNextId)
                + HexFormat.of()
                        .formatHex(
                                record,
                                Math.min(offset, record.length),
                                Math.min(record.length, offset + get.data()[5]));
    }

    static String le(int value) {
        return "%02x%02x".formatted(value & 0xFF, (value >> 8) & 0xFF);
    }
}
