package io.powermon.energy.reading;

import static java.util.Objects.requireNonNull;

import io.powermon.energy.Printable;

/** Why a source gave no reading. The message is for an admin, and names the remedy where there is one. */
public final class SourceFault extends Exception {
    private final SourceState state;
    private final Kind kind;

    public enum Kind {
        /** Concerns this source alone. */
        SOURCE,
        /** The hardware answered, with nonsense. */
        IMPLAUSIBLE,
        /** The device cannot be used, by any source. */
        DEVICE,
        /** As {@link #DEVICE}, and the request may still be queued in the driver. */
        TIMEOUT
    }

    public SourceFault(SourceState state, String reason) {
        this(state, Kind.SOURCE, reason);
    }

    public SourceFault(SourceState state, Kind kind, String reason) {
        super(Printable.of(reason), null, false, false);
        this.state = state;
        this.kind = kind;
    }

    public static SourceFault failing(String reason) {
        return new SourceFault(SourceState.Failing, reason);
    }

    public static SourceFault unsupported(String reason) {
        return new SourceFault(SourceState.Unsupported, reason);
    }

    public static SourceFault absent(String reason) {
        return new SourceFault(SourceState.Absent, reason);
    }

    public interface Read<T> {
        T get() throws SourceFault;
    }

    /** One source's bug, or a native library that will not load, must not take the others down. */
    public static <T> T guarded(Read<T> read) throws SourceFault {
        try {
            return read.get();
        } catch (RuntimeException | LinkageError e) {
            throw failing("cannot read it: " + e);
        }
    }

    public SourceState state() {
        return state;
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }

    /** The hardware lacks it, so asking again soon is of no use. */
    public boolean isLasting() {
        return state == SourceState.Unsupported && kind != Kind.IMPLAUSIBLE;
    }

    public boolean concernsDevice() {
        return kind == Kind.DEVICE || kind == Kind.TIMEOUT;
    }
}
