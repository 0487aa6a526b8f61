package io.powermon.agent.source.ipmi.sdr;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.Reply;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.energy.Printable;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A sensor whose unit is watts. Only the unit tells: vendors file these under current, "other" and more. */
public record Sensor(String name, Request.Address owner, int number, int entity, int instance, Conversion conversion) {
    static final int FULL_SENSOR_RECORD = 0x01;
    private static final int NAME = 48;
    private static final int WATTS = 6;
    private static final int RATE_MODIFIER_OR_PERCENTAGE = 0x3F;
    private static final int SCANNING = 0x40;
    private static final int UNAVAILABLE = 0x20;

    /** Empty for any record but a full one for watts that can be polled. */
    static Optional<Sensor> parse(byte[] record) {
        if (record.length < NAME || record[3] != FULL_SENSOR_RECORD) {
            return Optional.empty();
        }
        boolean ownedBySoftware = (record[5] & 1) != 0;
        Conversion conversion = Conversion.of(record);
        if (record[21] != WATTS
                || (record[20] & RATE_MODIFIER_OR_PERCENTAGE) != 0
                || ownedBySoftware
                || !conversion.isDefined()) {
            return Optional.empty();
        }
        var owner = new Request.Address(record[5] & 0xFF, (record[6] & 0xF0) >> 4, record[6] & 0x03);
        return Optional.of(
                new Sensor(name(record), owner, record[7] & 0xFF, record[8] & 0xFF, record[9] & 0x7F, conversion));
    }

    private static String name(byte[] record) {
        byte[] bytes = Arrays.copyOfRange(record, NAME, Math.min(record.length, NAME + (record[NAME - 1] & 0x1F)));
        boolean sixBit = (record[NAME - 1] & 0xC0) == 0x80;
        String text = sixBit ? unpackSixBit(bytes) : new String(bytes, ISO_8859_1);
        String name = Printable.of(text.replaceFirst("(?s)\0.*", "").strip());
        return name.isEmpty() ? "0x%02x".formatted(record[7] & 0xFF) : name;
    }

    private static String unpackSixBit(byte[] packed) {
        BitSet bits = BitSet.valueOf(packed);
        var text = new StringBuilder();
        for (int at = 0; at + 6 <= packed.length * 8; at += 6) {
            byte[] letter = bits.get(at, at + 6).toByteArray();
            text.append((char) (' ' + (letter.length == 0 ? 0 : letter[0])));
        }
        return text.toString();
    }

    public Reading.Gauge read(Bmc.Session session) throws SourceFault {
        Reply reply = session.ask(Request.sensorReading(owner, number, name)).expect(3);
        if ((reply.u8(2) & SCANNING) == 0 || (reply.u8(2) & UNAVAILABLE) != 0) {
            throw SourceFault.failing(
                    "the BMC has no reading for \"" + name + "\"; if that part is not fitted, name the other sensors");
        }
        double watts = conversion.apply(reply.u8(1));
        if (!Double.isFinite(watts) || watts < 0) {
            throw SourceFault.failing("the factors of \"" + name + "\" give " + watts + " W");
        }
        return new Reading.Gauge(watts, '"' + name + '"', Set.of(), conversion.isFullScale(reply.u8(1)));
    }

    /** One unreadable sensor leaves the sum unknown. */
    static Reading.Gauge sum(List<Sensor> sensors, Bmc.Session session) throws SourceFault {
        List<Reading.Gauge> parts = new ArrayList<>();
        for (Sensor sensor : sensors) {
            parts.add(sensor.read(session));
        }
        return new Reading.Gauge(
                parts.stream().mapToDouble(Reading.Gauge::watts).sum(),
                parts.stream().map(Reading::detail).collect(joining(" + ")),
                Set.of(),
                parts.stream().anyMatch(Reading.Gauge::atFullScale));
    }

    /** Two records may describe one sensor. */
    boolean isSameAs(Sensor other) {
        return owner.equals(other.owner) && number == other.number;
    }
}
