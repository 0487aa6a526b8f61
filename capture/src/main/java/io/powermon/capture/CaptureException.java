package io.powermon.capture;

import io.powermon.energy.Printable;

/** Why a capture cannot be read or written. The message is for its user. */
public final class CaptureException extends Exception {
    CaptureException(String message) {
        super(Printable.of(message), null, false, false);
    }
}
