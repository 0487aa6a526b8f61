package io.powermon.agent.handles;

import io.powermon.agent.linux.DeviceGate;
import io.powermon.agent.source.SourceFault;
import io.powermon.agent.source.SourceState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;

/** Counts this process's handles, and keeps it from opening a device once it holds too many. */
public final class OwnHandles {
    private final Path fdFolder;
    private final List<Path> ipmiDevices;
    private volatile int limit;

    public OwnHandles(Path fdFolder, List<Path> ipmiDevices, int limit) {
        this.fdFolder = fdFolder;
        this.ipmiDevices = ipmiDevices;
        this.limit = limit;
    }

    public void setLimit(int maxDeviceHandles) {
        limit = maxDeviceHandles;
    }

    public OpenHandles count() throws IOException {
        return OpenHandles.count(fdFolder, ipmiDevices);
    }

    public DeviceGate ipmiGate() {
        return () -> admit(OpenHandles::ipmi);
    }

    public DeviceGate msrGate() {
        return () -> admit(OpenHandles::msr);
    }

    /** Only one thread opens each kind of device, and it is the one asking, so whatever is open has leaked. */
    private void admit(ToIntFunction<OpenHandles> kind) throws SourceFault {
        int held;
        try {
            held = kind.applyAsInt(count());
        } catch (IOException e) {
            throw new SourceFault(
                    SourceState.Failing,
                    SourceFault.Kind.DEVICE,
                    "cannot count the agent's handles, so it opens no device: " + e);
        }
        if (held >= limit) {
            throw new SourceFault(
                    SourceState.Failing,
                    SourceFault.Kind.DEVICE,
                    "the agent has leaked %d handles on the device, and opens no more until it is restarted"
                            .formatted(held));
        }
    }
}
