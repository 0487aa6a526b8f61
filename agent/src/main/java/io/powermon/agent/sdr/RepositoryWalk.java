package io.powermon.agent.sdr;

import io.powermon.agent.ipmi.Bmc;
import io.powermon.agent.ipmi.Reply;
import io.powermon.agent.ipmi.Request;
import io.powermon.agent.source.MonotonicClock;
import io.powermon.agent.source.SourceFault;
import io.powermon.agent.source.SourceState;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One pass over the SDR repository. Whatever the BMC answers, it ends within the limits below. */
public final class RepositoryWalk {
    /** Real servers hold 100 to 250 records. */
    static final int MAX_RECORDS = 2048;

    static final int MAX_COMMANDS = 10_000;
    static final Duration MAX_TIME = Duration.ofMinutes(3);

    private static final int END = 0xFFFF;
    private static final int HEADER = 5;
    private static final int LONGEST_SENSOR_RECORD = 64;
    private static final int FIRST_PIECE = 16;
    private static final int SMALLEST_PIECE = 4;
    private static final int MAX_RESERVATIONS_PER_RECORD = 8;
    private static final int ATTEMPTS_PER_HEADER = 2;

    private final Bmc.Session session;
    private final MonotonicClock clock;
    private final Runnable yieldToOtherReaders;
    private final long startNanos;
    private int commands;
    private int reservation;
    private int piece = FIRST_PIECE;

    /** {@code bytes} is null for a record that could not be read past its header. */
    @SuppressWarnings("ArrayRecordComponent") // never leaves this class
    private record Entry(int nextId, byte @Nullable [] bytes) {}

    private static final class Cancelled extends Exception {}

    RepositoryWalk(Bmc.Session session, MonotonicClock clock, Runnable yieldToOtherReaders) {
        this.session = session;
        this.clock = clock;
        this.yieldToOtherReaders = yieldToOtherReaders;
        this.startNanos = clock.nanos();
    }

    public static Repository of(Bmc.Session session, MonotonicClock clock) throws SourceFault {
        // Two readers that reserve again at once cancel each other for ever.
        Runnable randomPause = () -> LockSupport.parkNanos(new Random().nextLong(200_000_000));
        return new RepositoryWalk(session, clock, randomPause).run();
    }

    /** The record count and the times of the last change. */
    static String stamp(Reply info) {
        return info.succeeded(14) ? info.u16(2) + "/" + info.u32(6) + "/" + info.u32(10) : "";
    }

    Repository run() throws SourceFault {
        Reply info = ask(Request.sdrInfo());
        if (info.code() == Reply.TIMEOUT) {
            info.expect(1);
        }
        reserve();
        List<Sensor> sensors = new ArrayList<>();
        Set<Integer> visited = new HashSet<>();
        String shortfall = null;
        boolean onlyLastMissing = false;
        // Coming back to a record ends the walk too: some repositories never reach the end marker.
        for (int id = 0; id != END && visited.add(id); ) {
            if (visited.size() > MAX_RECORDS
                    || commands > MAX_COMMANDS
                    || clock.nanos() - startNanos > MAX_TIME.toNanos()) {
                shortfall = "the walk stopped at its limit of %d records, %d commands or %d s"
                        .formatted(MAX_RECORDS, MAX_COMMANDS, MAX_TIME.toSeconds());
                break;
            }
            try {
                Entry entry = readRecord(id);
                if (entry.bytes == null) {
                    shortfall = "record %04X cannot be read".formatted(id);
                } else {
                    Sensor.parse(entry.bytes)
                            .filter(found -> sensors.stream().noneMatch(found::isSameAs))
                            .ifPresent(sensors::add);
                }
                id = entry.nextId;
            } catch (SourceFault fault) {
                if (id == 0 || fault.kind() == SourceFault.Kind.DEVICE) {
                    throw fault;
                }
                onlyLastMissing = shortfall == null
                        && fault.state() != SourceState.Busy
                        && info.succeeded(4)
                        && visited.size() == info.u16(2);
                shortfall = "the walk stopped at record %04X: %s".formatted(id, fault.reason());
                break;
            }
        }
        return new Repository(List.copyOf(sensors), shortfall, onlyLastMissing, stamp(info));
    }

    /** A BMC without reservations takes 0. */
    private void reserve() throws SourceFault {
        Reply reply = ask(Request.reserveSdr());
        reservation = reply.succeeded(3) ? reply.u16(1) : 0;
    }

    private Entry readRecord(int id) throws SourceFault {
        for (int attempt = 0; attempt < MAX_RESERVATIONS_PER_RECORD; attempt++) {
            try {
                return readReserved(id);
            } catch (Cancelled e) {
                yieldToOtherReaders.run();
                reserve();
            }
        }
        throw new SourceFault(SourceState.Busy, "another program keeps cancelling the SDR reservation");
    }

    /** Keeps asking by the id that led here: some headers carry another. */
    private Entry readReserved(int id) throws SourceFault, Cancelled {
        Reply header = readPart(id, 0, HEADER);
        for (int attempt = 1; attempt < ATTEMPTS_PER_HEADER && header.code() != Reply.OK && id != 0; attempt++) {
            header = readPart(id, 0, HEADER);
        }
        header.expect(3 + HEADER);
        int nextId = header.u16(1);
        boolean fullSensor = header.u8(3 + 3) == Sensor.FULL_SENSOR_RECORD;
        int length = fullSensor ? Math.min(HEADER + header.u8(3 + 4), LONGEST_SENSOR_RECORD) : HEADER;

        ByteBuffer record = ByteBuffer.allocate(length).put(header.slice(3, HEADER));
        while (record.hasRemaining()) {
            int count = Math.min(piece, record.remaining());
            Reply part = readPart(id, record.position(), count);
            if (part.succeeded(4)) {
                record.put(part.slice(3, count)); // may be short, or carry surplus bytes
            } else if (piece > SMALLEST_PIECE) {
                piece /= 2;
            } else {
                piece = FIRST_PIECE; // the size was not the trouble
                return new Entry(nextId, null);
            }
        }
        return new Entry(nextId, record.array());
    }

    private Reply readPart(int id, int offset, int count) throws SourceFault, Cancelled {
        Reply reply = ask(Request.sdr(reservation, id, offset, count));
        if (reply.code() == Reply.RESERVATION_CANCELLED) {
            throw new Cancelled();
        }
        return reply;
    }

    private Reply ask(Request request) throws SourceFault {
        commands++;
        return session.ask(request);
    }
}
