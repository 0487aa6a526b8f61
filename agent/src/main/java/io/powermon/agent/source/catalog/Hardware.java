package io.powermon.agent.source.catalog;

import io.powermon.agent.host.handles.OwnHandles;
import io.powermon.agent.host.linux.DeviceGate;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.capture.HardwareTap;
import io.powermon.agent.source.gpu.nvml.NvmlLibrary;
import io.powermon.agent.source.gpu.nvml.NvmlLoader;
import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.OpenIpmi;
import io.powermon.agent.source.rapl.MsrDevices;
import io.powermon.agent.source.rapl.Registers;
import io.powermon.api.Drift;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every way to the hardware. A source that uses only these can be captured and replayed. */
public record Hardware(
        Host host,
        List<Path> ipmiDevices,
        Bmc bmc,
        Registers registers,
        NvmlLibrary.Loader nvml,
        DeviceGate nvidiaGate,
        OwnHandles handles) {

    /** With no {@code ipmiDevice} or {@code nvmlLibrary}, the usual ones under the host's root are tried. */
    public static Hardware of(Host host, @Nullable Path ipmiDevice, @Nullable Path nvmlLibrary) {
        List<Path> ipmiDevices =
                ipmiDevice == null ? OpenIpmi.usualDevices(host) : List.of(ipmiDevice.toAbsolutePath());
        var handles = new OwnHandles(Path.of("/proc/self/fd"), ipmiDevices, Drift.DEFAULTS.maxDeviceHandles());
        return new Hardware(
                host,
                ipmiDevices,
                new OpenIpmi(ipmiDevices, handles.ipmiGate()),
                new MsrDevices(host, handles.msrGate()),
                new NvmlLoader(host, nvmlLibrary),
                handles.nvidiaGate(),
                handles);
    }

    public Hardware through(HardwareTap tap) {
        return new Hardware(
                tap.on(host), ipmiDevices, tap.on(bmc), tap.on(registers), tap.on(nvml), tap.on(nvidiaGate), handles);
    }
}
