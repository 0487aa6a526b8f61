package io.powermon.meter.device;

import static java.util.Objects.requireNonNull;

import io.powermon.energy.Printable;
import java.time.Duration;

/** Why there is no reading. The reason is for an admin: it names the remedy, and holds no credential or reply body. */
public final class MeterFault extends Exception {
    public static final int MAX_REASON_LENGTH = 200;

    private final Cause kind;
    private final Duration retryAfter;

    public MeterFault(Cause kind, String reason) {
        this(kind, reason, Duration.ZERO);
    }

    public MeterFault(Cause kind, String reason, Duration retryAfter) {
        super(Printable.of(reason, MAX_REASON_LENGTH), null, false, false);
        this.kind = kind;
        this.retryAfter = retryAfter;
    }

    public interface Read<T> {
        T get() throws MeterFault;
    }

    public Cause cause() {
        return kind;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }

    /** The wait that the device asked for. */
    public Duration retryAfter() {
        return retryAfter;
    }
}
