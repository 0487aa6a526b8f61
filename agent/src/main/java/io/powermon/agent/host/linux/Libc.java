package io.powermon.agent.host.linux;

import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** The few calls of the C library that Java lacks. */
final class Libc {
    static final int O_RDONLY = 0;
    static final int O_RDWR = 2;
    static final int O_CLOEXEC = 0x80000;
    static final short POLLIN = 1;

    static {
        Jna.preventSubprocess();
        // The name "c" resolves symbols as the process itself would, LD_PRELOAD included.
        Native.register(Libc.class, "c");
    }

    private Libc() {}

    static native int open(String path, int flags);

    static native int close(int fd);

    static native int ioctl(int fd, long request, Pointer argument);

    static native int poll(Pointer fds, long count, int timeoutMillis);

    static native long pread(int fd, byte[] buffer, long count, long offset);

    static native String strerror(int errno);
}
