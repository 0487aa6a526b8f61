package io.powermon.agent.source.catalog;

import io.powermon.agent.host.handles.OwnHandles;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.gpu.GpuInventory;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.agent.source.gpu.HwmonGpuSource;
import io.powermon.agent.source.gpu.nvml.NvmlSource;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.agent.source.hwmon.AcpiMeterSource;
import io.powermon.agent.source.hwmon.AmdEnergySource;
import io.powermon.agent.source.hwmon.CraySource;
import io.powermon.agent.source.hwmon.GraceSource;
import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.DcmiEnhancedSource;
import io.powermon.agent.source.ipmi.DcmiSource;
import io.powermon.agent.source.ipmi.XccSource;
import io.powermon.agent.source.ipmi.sdr.RepositoryCache;
import io.powermon.agent.source.ipmi.sdr.SensorSource;
import io.powermon.agent.source.rapl.MsrSource;
import io.powermon.agent.source.rapl.PowercapSource;
import io.powermon.api.Sources;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Holds one of each source for the life of the process, so that a change of settings loses no history. */
public final class SourceCatalog {
    private final Host host;
    private final List<Path> ipmiDevices;
    private final OwnHandles handles;
    private final Bmc bmc;
    private final RepositoryCache repository;
    private final PowerSource enhanced;
    private final PowerSource xccIfLenovo;
    private final PowerSource xccForced;
    private final PowerSource powercap;
    private final PowerSource msr;
    private final PowerSource amdEnergy;
    private final CraySource cray;
    private final MeterSource meter;
    private final NvmlSource nvml;
    private final GpuSource hwmonGpus;
    private List<String> sensorNames = List.of();
    private PowerSource sensors;

    public SourceCatalog(Hardware hardware, SessionGuard nvmlGuard, MonotonicClock clock) {
        host = hardware.host();
        ipmiDevices = hardware.ipmiDevices();
        handles = hardware.handles();
        bmc = hardware.bmc();
        repository = new RepositoryCache(clock);
        enhanced = new DcmiEnhancedSource(bmc);
        xccIfLenovo = new XccSource(bmc, false);
        xccForced = new XccSource(bmc, true);
        sensors = new SensorSource(bmc, repository, sensorNames);
        powercap = new PowercapSource(host);
        msr = new MsrSource(host, hardware.registers());
        amdEnergy = new AmdEnergySource(host);
        cray = new CraySource(host);
        meter = new MeterSource(clock);
        var inventory = new GpuInventory(host, clock);
        nvml = new NvmlSource(inventory, hardware.nvml(), hardware.nvidiaGate(), nvmlGuard, clock);
        hwmonGpus = new HwmonGpuSource(inventory);
    }

    /** Those that have GPUs to read. */
    public List<GpuSource> gpuSources(Sources settings, boolean nvmlPaused) {
        if (settings.gpu() == null || settings.gpu().mode() == Sources.GpuMode.Disabled) {
            return List.of();
        }
        nvml.setPaused(nvmlPaused);
        return Stream.of(nvml, hwmonGpus)
                .filter(source -> !source.expected().isEmpty())
                .toList();
    }

    /** Each component's sources, best first. */
    public Map<Component, List<PowerSource>> sources(Sources settings) {
        List<PowerSource> node = new ArrayList<>(ipmi(settings.ipmi()));
        List<PowerSource> cpu = new ArrayList<>(rapl(settings.rapl().mode()));
        Sources.HwmonMode hwmon = settings.hwmon().mode();
        if (cray.isPresent()) {
            node.add(hwmon == Sources.HwmonMode.Disabled ? disabled(cray.name(), "hwmon") : cray);
        }
        if (hwmon == Sources.HwmonMode.Disabled) {
            node.add(disabled("acpi", "hwmon"));
        } else {
            node.add(new AcpiMeterSource(host, hwmon == Sources.HwmonMode.Acpi ? List.of() : ipmiDevices));
            cpu.addAll(List.of(amdEnergy, new GraceSource(host)));
        }
        if (meter.isPresent()) {
            node.add(meter);
        }
        return Map.of(Component.Node, List.copyOf(node), Component.CpuAndMemory, List.copyOf(cpu));
    }

    private List<PowerSource> ipmi(Sources.Ipmi settings) {
        if (!settings.sensors().equals(sensorNames)) {
            sensorNames = settings.sensors();
            sensors = new SensorSource(bmc, repository, sensorNames);
        }
        return switch (settings.mode()) {
            // The rolling average lags behind the load, so it comes last.
            case Auto ->
                sensorNames.isEmpty() ? List.of(new DcmiSource(bmc), xccIfLenovo, sensors, enhanced) : List.of(sensors);
            case Dcmi -> List.of(new DcmiSource(bmc));
            case DcmiEnhanced -> List.of(enhanced);
            case Sensors -> List.of(sensors);
            case Xcc -> List.of(xccForced);
            case Disabled -> List.of(disabled("dcmi", "ipmi"));
        };
    }

    private List<PowerSource> rapl(Sources.RaplMode mode) {
        return switch (mode) {
            case Auto -> List.of(powercap, msr);
            case Powercap -> List.of(powercap);
            case Msr -> List.of(msr);
            case Disabled -> List.of(disabled("rapl", "rapl"));
        };
    }

    private static PowerSource disabled(String name, String family) {
        return new PowerSource.Disabled(name, "the " + family + " mode is Disabled");
    }

    public MeterSource meter() {
        return meter;
    }

    public OwnHandles handles() {
        return handles;
    }

    public Bmc bmc() {
        return bmc;
    }
}
