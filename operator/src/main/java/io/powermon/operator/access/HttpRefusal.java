package io.powermon.operator.access;

/** Why a request is not served, with its HTTP status. */
public final class HttpRefusal extends RuntimeException {
    private final int status;

    public HttpRefusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }
}
