package io.powermon.agent.source.ipmi;

import io.powermon.agent.host.linux.DeviceGate;
import io.powermon.agent.host.linux.DeviceHandle;
import io.powermon.agent.host.linux.Errno;
import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The BMC behind the OpenIPMI character device. */
public final class OpenIpmi implements Bmc {
    /** Longer than the driver's own 5 s, so that normally the driver gives up first and nothing stays queued. */
    public static final Duration REPLY_TIMEOUT = Duration.ofSeconds(6);

    private static final List<String> USUAL_DEVICES = List.of("dev/ipmi0", "dev/ipmi/0", "dev/ipmidev/0");

    private final List<Path> candidates;
    private final DeviceGate gate;
    private final AtomicLong messageIds = new AtomicLong();

    public OpenIpmi(List<Path> candidates, DeviceGate gate) {
        this.candidates = candidates;
        this.gate = gate;
    }

    public static List<Path> usualDevices(Host host) {
        return USUAL_DEVICES.stream().map(host::resolve).toList();
    }

    @Override
    public Session open() throws SourceFault {
        for (Path device : candidates) {
            try {
                return new OpenIpmiSession(DeviceHandle.openForIoctl(device, gate), device, messageIds);
            } catch (Errno e) {
                if (e.state() != SourceState.Absent) {
                    throw new SourceFault(e.state(), SourceFault.Kind.DEVICE, whyNotOpened(device, e));
                }
            }
        }
        throw new SourceFault(
                SourceState.Absent,
                SourceFault.Kind.DEVICE,
                "no " + candidates.get(0) + "; if the node has a BMC, load ipmi_si and ipmi_devintf");
    }

    private static String whyNotOpened(Path device, Errno e) {
        return switch (e.state()) {
            case Denied -> "permission denied on " + device + "; run as root, in a privileged container";
            case Busy -> "every handle of " + device + " is taken; restart the program that holds them";
            default -> "cannot open " + device + ": " + e.getMessage();
        };
    }
}
