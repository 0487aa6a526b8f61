package io.powermon.agent.source.ipmi;

import io.powermon.energy.reading.SourceFault;

/** The node's management controller. */
public interface Bmc {
    /** Takes one of the driver's scarce handles, until the session is closed. */
    Session open() throws SourceFault;

    /** Opens, asks and closes. */
    default Reply ask(Request request) throws SourceFault {
        try (Session session = open()) {
            return session.ask(request);
        }
    }

    interface Session extends AutoCloseable {
        /** Returns any reply, whatever its completion code. */
        Reply ask(Request request) throws SourceFault;

        /** Waits a moment. Two readers that reserve the SDR repository again at once cancel each other for ever. */
        default void yieldToOtherReaders() {}

        @Override
        void close();
    }
}
