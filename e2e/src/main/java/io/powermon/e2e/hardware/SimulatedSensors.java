package io.powermon.e2e.hardware;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An SDR repository and the readings of its sensors. */
public final class SimulatedSensors {
    private static final int END = 0xFFFF;

    private final List<byte[]> records = new CopyOnWriteArrayList<>();
    private final Map<Key, Integer> readings = new ConcurrentHashMap<>();
    private int reservation;

    private record Key(int owner, int lun, int number) {}

    /** A whole record, with its header. */
    public void addRecord(byte[] record) {
        records.add(record.clone());
    }

    public void setReading(int owner, int lun, int number, int raw) {
        readings.put(new Key(owner, lun, number), raw);
    }

    /** A supply's sensor that reads {@code raw} times {@code step} watts. Any owner but 0x20 is on channel 6. */
    public void addSupply(String name, int owner, int lun, int number, int step, int raw) {
        ByteBuffer record = ByteBuffer.allocate(48 + name.length()).order(ByteOrder.LITTLE_ENDIAN);
        record.putShort((short) (records.size() + 1))
                .put((byte) 0x51)
                .put((byte) 1)
                .put((byte) (record.capacity() - 5));
        record.put((byte) owner)
                .put((byte) ((owner == 0x20 ? 0 : 0x60) | lun))
                .put((byte) number)
                .put((byte) 0x0A)
                .put((byte) records.size());
        record.put(12, (byte) 0x0B)
                .put(13, (byte) 1)
                .put(21, (byte) 6)
                .put(24, (byte) step)
                .put(34, (byte) 0xFF);
        record.put(47, (byte) (0xC0 | name.length())).put(48, name.getBytes(ISO_8859_1));
        addRecord(record.array());
        setReading(owner, lun, number, raw);
    }

    synchronized Optional<byte[]> answer(IpmiCommand command) {
        if (records.isEmpty()) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (command.code()) {
                    case 0x0A20 ->
                        reply(15)
                                .put((byte) 0x51)
                                .putShort((short) records.size())
                                .put(14, (byte) 0x02)
                                .array();
                    case 0x0A22 -> reply(3).putShort((short) ++reservation).array();
                    case 0x0A23 -> record(command);
                    case 0x042D -> {
                        Integer raw = readings.get(new Key(
                                command.controller(),
                                command.lun(),
                                command.data().get(0)));
                        yield raw == null
                                ? new byte[] {(byte) 0xCB}
                                : new byte[] {0, raw.byteValue(), (byte) 0xC0, (byte) 0xC0};
                    }
                    default -> null;
                });
    }

    private byte[] record(IpmiCommand command) {
        int offset = command.data().get(4);
        if (offset > 0 && command.u16(0) != (reservation & 0xFFFF)) {
            return new byte[] {(byte) 0xC5};
        }
        int index = command.u16(2) == 0
                ? 0
                : records.stream().map(SimulatedSensors::id).toList().indexOf(command.u16(2));
        if (index < 0) {
            return new byte[] {(byte) 0xCB};
        }
        byte[] record = records.get(index);
        int count = Math.max(0, Math.min(command.data().get(5), record.length - offset));
        int next = index + 1 < records.size() ? id(records.get(index + 1)) : END;
        return reply(3 + count)
                .putShort((short) next)
                .put(record, Math.min(offset, record.length), count)
                .array();
    }

    private static int id(byte[] record) {
        return (record[0] & 0xFF) | ((record[1] & 0xFF) << 8);
    }

    private static ByteBuffer reply(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).put((byte) 0);
    }
}
