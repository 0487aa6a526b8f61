package io.powermon.agent.source.gpu.nvml;

import io.powermon.energy.reading.SourceFault;

/** Is told of each NVML session, and may forbid it. */
public interface SessionGuard {
    SessionGuard NONE = new SessionGuard() {
        @Override
        public void enter() {}

        @Override
        public void leave() {}
    };

    void enter() throws SourceFault;

    void leave();
}
