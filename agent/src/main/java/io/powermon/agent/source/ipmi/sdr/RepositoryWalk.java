package io.powermon.agent.source.ipmi.sdr;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.Reply;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over the SDR repository, which can pause. Whatever the BMC answers, it ends within the limits below. */
public final class RepositoryWalk {
    /** Real servers hold 100 to 250 records. */
    static final int MAX_RECORDS = 2048;

    static final int MAX_COMMANDS = 10_000;
    static final Duration MAX_TIME = Duration.ofMinutes(3);

    /** The walk ends before this limit can pass. */
    static final Duration NO_PAUSE = MAX_TIME;

    private static final int END = 0xFFFF;
    private static final int HEADER = 5;
    private static final int LONGEST_SENSOR_RECORD = 64;
    private static final int FIRST_PIECE = 16;
    private static final int SMALLEST_PIECE = 4;
    private static final int MAX_RESERVATIONS_PER_RECORD = 8;
    private static final int ATTEMPTS_PER_HEADER = 2;

    private final MonotonicClock clock;
    private final List<Sensor> sensors = new ArrayList<>();
    private final Set<Integer> visited = new HashSet<>();

    private @Nullable Reply info;
    private int id;
    private @Nullable String shortfall;
    private boolean onlyLastMissing;
    private long spentNanos;
    private int commands;
    private int reservation;
    private int piece = FIRST_PIECE;

    /** {@code bytes} is null for a record that could not be read past its header. */
    @SuppressWarnings("ArrayRecordComponent") // never leaves this class
    private record Entry(int nextId, byte @Nullable [] bytes) {}

    private static final class Cancelled extends Exception {}

    RepositoryWalk(MonotonicClock clock) {
        this.clock = clock;
    }

    public static Repository of(Bmc.Session session, MonotonicClock clock) throws SourceFault {
        return new RepositoryWalk(clock).advance(session, NO_PAUSE).orElseThrow();
    }

    /** The record count and the times of the last change. */
    static String stamp(Reply info) {
        return info.succeeded(14) ? info.u16(2) + "/" + info.u32(6) + "/" + info.u32(10) : "";
    }

    /** Empty if it paused, after the record during which {@code limit} passed. It cannot go on after a fault. */
    Optional<Repository> advance(Bmc.Session session, Duration limit) throws SourceFault {
        long startNanos = clock.nanos();
        if (info == null) {
            info = ask(session, Request.sdrInfo());
            if (info.code() == Reply.TIMEOUT) {
                info.expect(1);
            }
            reserve(session);
        }
        // Coming back to a record ends the walk too: some repositories never reach the end marker.
        while (id != END && !visited.contains(id)) {
            long elapsed = clock.nanos() - startNanos;
            if (visited.size() >= MAX_RECORDS || commands > MAX_COMMANDS || spentNanos + elapsed > MAX_TIME.toNanos()) {
                shortfall = "the walk stopped at its limit of %d records, %d commands or %d s"
                        .formatted(MAX_RECORDS, MAX_COMMANDS, MAX_TIME.toSeconds());
                break;
            }
            if (elapsed > limit.toNanos()) {
                spentNanos += elapsed;
                return Optional.empty();
            }
            visitNext(session, info);
        }
        return Optional.of(new Repository(List.copyOf(sensors), shortfall, onlyLastMissing, stamp(info)));
    }

    private void visitNext(Bmc.Session session, Reply info) throws SourceFault {
        visited.add(id);
        try {
            Entry entry = readRecord(session);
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
            id = END;
        }
    }

    /** A BMC without reservations takes 0. */
    private void reserve(Bmc.Session session) throws SourceFault {
        Reply reply = ask(session, Request.reserveSdr());
        reservation = reply.succeeded(3) ? reply.u16(1) : 0;
    }

    private Entry readRecord(Bmc.Session session) throws SourceFault {
        for (int attempt = 0; attempt < MAX_RESERVATIONS_PER_RECORD; attempt++) {
            try {
                return readReserved(session);
            } catch (Cancelled e) {
                session.yieldToOtherReaders();
                reserve(session);
            }
        }
        throw new SourceFault(SourceState.Busy, "another program keeps cancelling the SDR reservation");
    }

    /** Keeps asking by the id that led here: some headers carry another. */
    private Entry readReserved(Bmc.Session session) throws SourceFault, Cancelled {
        Reply header = readPart(session, 0, HEADER);
        for (int attempt = 1; attempt < ATTEMPTS_PER_HEADER && header.code() != Reply.OK && id != 0; attempt++) {
            header = readPart(session, 0, HEADER);
        }
        header.expect(3 + HEADER);
        int nextId = header.u16(1);
        boolean fullSensor = header.u8(3 + 3) == Sensor.FULL_SENSOR_RECORD;
        int length = fullSensor ? Math.min(HEADER + header.u8(3 + 4), LONGEST_SENSOR_RECORD) : HEADER;

        ByteBuffer record = ByteBuffer.allocate(length).put(header.slice(3, HEADER));
        while (record.hasRemaining()) {
            int count = Math.min(piece, record.remaining());
            Reply part = readPart(session, record.position(), count);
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

    private Reply readPart(Bmc.Session session, int offset, int count) throws SourceFault, Cancelled {
        Reply reply = ask(session, Request.sdr(reservation, id, offset, count));
        if (reply.code() == Reply.RESERVATION_CANCELLED) {
            throw new Cancelled();
        }
        return reply;
    }

    private Reply ask(Bmc.Session session, Request request) throws SourceFault {
        commands++;
        return session.ask(request);
    }
}
