package io.powermon.agent.source.ipmi;

import com.sun.jna.Memory;
import io.powermon.agent.host.linux.DeviceHandle;
import io.powermon.agent.host.linux.Errno;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Requests and replies on one handle. Layouts are those of {@code linux/ipmi.h} on x86-64 and arm64. */
final class OpenIpmiSession implements Bmc.Session {
    private static final long SEND_COMMAND = 0x8028690DL;
    private static final long RECEIVE_TRUNCATING = 0xC030690BL;
    private static final int RESPONSE = 1;
    private static final int IPMB_ADDRESS = 0x01;
    private static final int SYSTEM_INTERFACE_ADDRESS = 0x0C;
    private static final int BMC_CHANNEL = 0x0F;

    // One allocation holds struct ipmi_req or ipmi_recv, then the address and the data that it points to.
    private static final int ADDRESS = 48;
    private static final int ADDRESS_BYTES = 40;
    private static final int DATA = ADDRESS + ADDRESS_BYTES;
    private static final int DATA_BYTES = 272;

    private final DeviceHandle handle;
    private final Path device;
    private final AtomicLong messageIds;

    OpenIpmiSession(DeviceHandle handle, Path device, AtomicLong messageIds) {
        this.handle = handle;
        this.device = device;
        this.messageIds = messageIds;
    }

    @Override
    public Reply ask(Request request) throws SourceFault {
        long id = messageIds.incrementAndGet();
        try (Memory memory = new Memory(DATA + DATA_BYTES)) {
            send(memory, request, id);
            return awaitReply(memory, request, id);
        } catch (Errno e) {
            throw new SourceFault(
                    e.number() == Errno.EBUSY ? SourceState.Busy : SourceState.Failing,
                    SourceFault.Kind.DEVICE,
                    "%s failed on %s: %s".formatted(request.name(), device, e.getMessage()));
        }
    }

    private void send(Memory memory, Request request, long id) throws Errno {
        Request.Address to = request.to();
        memory.clear();
        if (to.bridged()) {
            memory.setInt(ADDRESS, IPMB_ADDRESS);
            memory.setShort(ADDRESS + 4, (short) to.channel());
            memory.setByte(ADDRESS + 6, (byte) to.controller());
            memory.setByte(ADDRESS + 7, (byte) to.lun());
        } else {
            memory.setInt(ADDRESS, SYSTEM_INTERFACE_ADDRESS);
            memory.setShort(ADDRESS + 4, (short) BMC_CHANNEL);
            memory.setByte(ADDRESS + 6, (byte) to.lun());
        }
        byte[] data = request.data();
        memory.write(DATA, data, 0, data.length);

        memory.setPointer(0, memory.share(ADDRESS));
        memory.setInt(8, 8);
        memory.setLong(16, id);
        memory.setByte(24, (byte) request.netFn());
        memory.setByte(25, (byte) request.command());
        memory.setShort(26, (short) data.length);
        memory.setPointer(32, memory.share(DATA));
        handle.ioctl(SEND_COMMAND, memory);
    }

    private Reply awaitReply(Memory memory, Request request, long id) throws Errno, SourceFault {
        long deadline = System.nanoTime() + OpenIpmi.REPLY_TIMEOUT.toNanos();
        for (long left = OpenIpmi.REPLY_TIMEOUT.toMillis();
                left > 0;
                left = (deadline - System.nanoTime()) / 1_000_000) {
            // Events, and replies to requests that were given up, are dropped here.
            if (receive(memory, (int) left) && memory.getInt(0) == RESPONSE && memory.getLong(24) == id) {
                return new Reply(
                        request, memory.getByteArray(DATA, Math.min(memory.getShort(34) & 0xFFFF, DATA_BYTES)));
            }
        }
        throw new SourceFault(
                SourceState.Failing,
                SourceFault.Kind.TIMEOUT,
                "the BMC did not answer %s within %d s; reset it if this lasts"
                        .formatted(request.name(), OpenIpmi.REPLY_TIMEOUT.toSeconds()));
    }

    private boolean receive(Memory memory, int timeoutMillis) throws Errno {
        try {
            if (!handle.awaitReadable(timeoutMillis)) {
                return false;
            }
            memory.clear();
            memory.setPointer(8, memory.share(ADDRESS));
            memory.setInt(16, ADDRESS_BYTES);
            memory.setShort(34, (short) DATA_BYTES);
            memory.setPointer(40, memory.share(DATA));
            handle.ioctl(RECEIVE_TRUNCATING, memory);
            return true;
        } catch (Errno e) {
            return switch (e.number()) {
                case Errno.EINTR, Errno.EAGAIN -> false;
                case Errno.EMSGSIZE -> true;
                default -> throw e;
            };
        }
    }

    @Override
    public void yieldToOtherReaders() {
        LockSupport.parkNanos(new Random().nextLong(200_000_000));
    }

    @Override
    public void close() {
        handle.close();
    }
}
