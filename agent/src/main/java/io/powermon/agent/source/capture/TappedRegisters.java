package io.powermon.agent.source.capture;

import io.powermon.agent.source.rapl.Registers;
import io.powermon.energy.reading.SourceFault;
import java.util.Optional;
import java.util.OptionalLong;

record TappedRegisters(HardwareTap tap, Registers registers) implements Registers {
    @Override
    public Session open(int cpu) throws SourceFault {
        return new TappedSession(tap, cpu, tap.open("msr " + cpu + " open", () -> registers.open(cpu)));
    }

    private record TappedSession(HardwareTap tap, int cpu, Optional<Session> session) implements Session {
        @Override
        public OptionalLong read(long register) throws SourceFault {
            return tap.ask(
                    "msr %d %x".formatted(cpu, register),
                    () -> {
                        OptionalLong value = session.orElseThrow().read(register);
                        return value.isEmpty() ? "" : Long.toHexString(value.getAsLong());
                    },
                    text -> text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseUnsignedLong(text, 16)));
        }

        @Override
        public void close() {
            session.ifPresent(Session::close);
        }
    }
}
