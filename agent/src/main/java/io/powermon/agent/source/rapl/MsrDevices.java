package io.powermon.agent.source.rapl;

import io.powermon.agent.host.linux.DeviceGate;
import io.powermon.agent.host.linux.DeviceHandle;
import io.powermon.agent.host.linux.Errno;
import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.OptionalLong;

/** The registers behind {@code /dev/cpu/N/msr}, opened read-only. */
public record MsrDevices(Host host, DeviceGate gate) implements Registers {
    @Override
    public Session open(int cpu) throws SourceFault {
        Path device = host.resolve("dev/cpu/" + cpu + "/msr");
        try {
            return new OpenDevice(DeviceHandle.openReadOnly(device, gate), device);
        } catch (Errno e) {
            throw new SourceFault(
                    e.state(),
                    switch (e.state()) {
                        case Absent -> "no " + device + "; run `modprobe msr` on the node";
                        case Denied -> "permission denied on " + device + "; run as root, in a privileged container";
                        default -> "cannot open " + device + ": " + e.getMessage();
                    });
        }
    }

    private record OpenDevice(DeviceHandle handle, Path device) implements Session {
        @Override
        public OptionalLong read(long register) throws SourceFault {
            try {
                byte[] bytes = handle.readAt(register, Long.BYTES);
                return bytes.length < Long.BYTES
                        ? OptionalLong.empty()
                        : OptionalLong.of(ByteBuffer.wrap(bytes)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .getLong());
            } catch (Errno e) {
                if (e.number() == Errno.EIO) {
                    return OptionalLong.empty();
                }
                throw new SourceFault(e.state(), "cannot read " + device + ": " + e.getMessage());
            }
        }

        @Override
        public void close() {
            handle.close();
        }
    }
}
