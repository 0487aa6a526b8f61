package io.powermon.agent.host.linux;

import com.sun.jna.Native;
import io.powermon.energy.reading.SourceState;

/** A failed system call. */
public final class Errno extends Exception {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int ENXIO = 6;
    public static final int EAGAIN = 11;
    public static final int EACCES = 13;
    public static final int EBUSY = 16;
    public static final int ENODEV = 19;
    public static final int ENOTDIR = 20;
    public static final int EMSGSIZE = 90;

    private final int number;

    private Errno(int number) {
        super(Libc.strerror(number), null, false, false);
        this.number = number;
    }

    static Errno last() {
        return new Errno(Native.getLastError());
    }

    public int number() {
        return number;
    }

    public SourceState state() {
        return switch (number) {
            case ENOENT, ENXIO, ENODEV, ENOTDIR -> SourceState.Absent;
            case EPERM, EACCES -> SourceState.Denied;
            case EBUSY -> SourceState.Busy;
            default -> SourceState.Failing;
        };
    }
}
