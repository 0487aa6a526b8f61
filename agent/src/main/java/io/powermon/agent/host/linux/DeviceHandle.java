package io.powermon.agent.host.linux;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.Arrays;

/** An open device. It lives in a try-with-resources block, for one read. */
public final class DeviceHandle implements AutoCloseable {
    private final int fd;

    private DeviceHandle(int fd) {
        this.fd = fd;
    }

    public static DeviceHandle openForIoctl(Path device, DeviceGate gate) throws Errno, SourceFault {
        return open(device, Libc.O_RDWR, gate);
    }

    public static DeviceHandle openReadOnly(Path device, DeviceGate gate) throws Errno, SourceFault {
        return open(device, Libc.O_RDONLY, gate);
    }

    private static DeviceHandle open(Path device, int mode, DeviceGate gate) throws Errno, SourceFault {
        gate.admit();
        int fd = Libc.open(device.toString(), mode | Libc.O_CLOEXEC);
        if (fd < 0) {
            throw Errno.last();
        }
        return new DeviceHandle(fd);
    }

    public void ioctl(long request, Pointer argument) throws Errno {
        if (Libc.ioctl(fd, request, argument) < 0) {
            throw Errno.last();
        }
    }

    /** Uses {@code poll}, because {@code select} aborts the process from descriptor 1024 up. */
    public boolean awaitReadable(int timeoutMillis) throws Errno {
        try (Memory pollfd = new Memory(8)) {
            pollfd.setInt(0, fd);
            pollfd.setShort(4, Libc.POLLIN);
            pollfd.setShort(6, (short) 0);
            int ready = Libc.poll(pollfd, 1, timeoutMillis);
            if (ready < 0) {
                throw Errno.last();
            }
            return ready > 0;
        }
    }

    /** May return fewer bytes than asked for. */
    public byte[] readAt(long offset, int count) throws Errno {
        byte[] buffer = new byte[count];
        long read = Libc.pread(fd, buffer, count, offset);
        if (read < 0) {
            throw Errno.last();
        }
        return Arrays.copyOf(buffer, (int) read);
    }

    /** Never retried: Linux frees the descriptor even when this fails, and another thread may have it by then. */
    @Override
    public void close() {
        Libc.close(fd);
    }
}
