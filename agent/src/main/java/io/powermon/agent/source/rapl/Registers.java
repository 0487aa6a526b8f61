package io.powermon.agent.source.rapl;

import io.powermon.energy.reading.SourceFault;
import java.util.OptionalLong;

/** The model-specific registers of the node's processors. */
public interface Registers {
    Session open(int cpu) throws SourceFault;

    interface Session extends AutoCloseable {
        /** Empty if the processor lacks the register. */
        OptionalLong read(long register) throws SourceFault;

        @Override
        void close();
    }
}
