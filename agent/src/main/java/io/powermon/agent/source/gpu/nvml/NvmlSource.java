package io.powermon.agent.source.gpu.nvml;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.host.linux.DeviceGate;
import io.powermon.agent.host.linux.PciGpu;
import io.powermon.agent.source.gpu.GpuInventory;
import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads all NVIDIA GPUs in one NVML session, and accounts for those on the bus that NVML does not give. */
public final class NvmlSource implements GpuSource {
    /** Without persistence mode, each session restarts an unused GPU, which takes about 1.5 s and wastes power. */
    private static final Duration SLOW_SESSION = Duration.ofSeconds(1);

    private static final int PAUSE_PER_SESSION_TIME = 20;
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final int MAX_GPUS = 64;

    private final GpuInventory inventory;
    private final NvmlLibrary.Loader loader;
    private final DeviceGate gate;
    private final SessionGuard guard;
    private final MonotonicClock clock;

    /** By PCI address. */
    private final Map<String, NvidiaGpu> known = new ConcurrentHashMap<>();

    /** The UUID that was last seen at each PCI address, by this process or an earlier one. */
    private final Map<String, String> uuids = new ConcurrentHashMap<>();

    private volatile boolean paused;
    private Duration lastSession = Duration.ZERO;
    private Duration pause = Duration.ZERO;

    public NvmlSource(
            GpuInventory inventory,
            NvmlLibrary.Loader loader,
            DeviceGate gate,
            SessionGuard guard,
            MonotonicClock clock) {
        this.inventory = inventory;
        this.loader = loader;
        this.gate = gate;
        this.guard = guard;
        this.clock = clock;
    }

    @Override
    public String name() {
        return "nvml";
    }

    public void setPaused(boolean duringUpgrade) {
        paused = duringUpgrade;
    }

    private List<PciGpu> onBus() {
        return inventory.gpus(gpu -> gpu.vendor() == PciGpu.Vendor.NVIDIA);
    }

    @Override
    public List<String> expected() {
        Set<String> addresses = new TreeSet<>(known.keySet());
        onBus().forEach(gpu -> addresses.add(gpu.address()));
        List<String> ids = new ArrayList<>();
        addresses.forEach(address -> ids.add(idAt(address)));
        return ids.isEmpty() && loader.isOverridden() ? List.of(name()) : ids;
    }

    private String idAt(String address) {
        return uuids.getOrDefault(address, address);
    }

    @Override
    public Map<String, String> addresses() {
        Map<String, String> addresses = new HashMap<>();
        uuids.forEach((address, uuid) -> addresses.put(uuid, address));
        return addresses;
    }

    @Override
    public void recall(Map<String, String> addresses) {
        addresses.forEach((uuid, address) -> uuids.putIfAbsent(address, uuid));
    }

    @Override
    public Duration pause() {
        return pause;
    }

    @Override
    public List<GpuRead> read() {
        Map<Boolean, List<PciGpu>> byAsleep = onBus().stream().collect(Collectors.partitioningBy(PciGpu::isAsleep));
        List<PciGpu> asleep = requireNonNull(byAsleep.get(true));
        List<PciGpu> awake = requireNonNull(byAsleep.get(false));
        var session = new Session();
        asleep.forEach(gpu -> session.add(new GpuRead.Asleep(idAt(gpu.address()))));
        SourceFault fault = SourceFault.absent(
                "NVML does not list it; it may be passed to a virtual machine, or have been removed");
        pause = Duration.ZERO;
        try {
            if (asleep.isEmpty() || !awake.isEmpty()) {
                run(session, asleep.isEmpty() ? null : awake);
            }
        } catch (SourceFault ofSession) {
            fault = ofSession;
        }
        return session.results(fault);
    }

    /** {@code only} names the GPUs to read while others sleep. */
    private void run(Session session, @Nullable List<PciGpu> only) throws SourceFault {
        if (paused) {
            loader.forget();
            throw new SourceFault(SourceState.Disabled, "not read while the Node's labels show a driver upgrade");
        }
        gate.admit();
        guard.enter();
        try {
            var nvml = new Nvml(loader.load());
            long start = clock.nanos();
            session.read(nvml, only);
            slowDownIfCostly(Duration.ofNanos(clock.nanos() - start));
        } catch (NvmlError e) {
            loader.forget();
            throw e.fault();
        } finally {
            guard.leave();
        }
    }

    /** It takes two slow sessions in a row, since one may only have waited for the CPU. */
    private void slowDownIfCostly(Duration took) {
        Duration shorter = Collections.min(List.of(took, lastSession));
        if (shorter.compareTo(SLOW_SESSION) >= 0) {
            pause = Collections.min(List.of(LONGEST_PAUSE, shorter.multipliedBy(PAUSE_PER_SESSION_TIME)));
        }
        lastSession = took;
    }

    private final class Session {
        private final Map<String, GpuRead> reads = new HashMap<>();

        /** Of the GPUs that NVML counts, and would not name. */
        private final Deque<SourceFault> unnamed = new ArrayDeque<>();

        void add(GpuRead read) {
            reads.put(read.id(), read);
        }

        void read(Nvml nvml, @Nullable List<PciGpu> only) throws NvmlError {
            if (only == null) {
                nvml.init();
            } else {
                nvml.initWithoutGpus();
            }
            try {
                if (only == null) {
                    readAll(nvml);
                } else {
                    only.forEach(gpu -> readAt(nvml, gpu.address()));
                }
            } finally {
                nvml.shutdown();
            }
        }

        private void readAll(Nvml nvml) throws NvmlError {
            int count = Math.min(MAX_GPUS, nvml.count());
            for (int index = 0; index < count; index++) {
                try {
                    read(nvml.byIndex(index));
                } catch (NvmlError e) {
                    unnamed.add(e.fault());
                }
            }
            // Indexes need not follow the bus, so only a look-up by address tells which fault is whose.
            for (PciGpu gpu : onBus()) {
                if (!unnamed.isEmpty() && !reads.containsKey(idAt(gpu.address())) && readAt(nvml, gpu.address())) {
                    unnamed.remove();
                }
            }
        }

        /** Returns false if NVML has no GPU there. */
        private boolean readAt(Nvml nvml, String address) {
            try {
                read(nvml.byAddress(address));
            } catch (NvmlError e) {
                if (e.code() == NvmlError.NOT_FOUND) {
                    return false;
                }
                add(new GpuRead.Failed(idAt(address), e.fault()));
            }
            return true;
        }

        private void read(Nvml.Device device) throws NvmlError {
            String uuid = device.uuid();
            NvidiaGpu gpu = known.values().stream()
                    .filter(each -> each.uuid().equals(uuid))
                    .findFirst()
                    .orElseGet(() -> new NvidiaGpu(uuid, device));
            if (!gpu.equals(known.put(gpu.address(), gpu))) {
                uuids.values().remove(uuid); // it may have been in another slot before a reboot
                uuids.put(gpu.address(), uuid);
            }
            add(gpu.read(device, clock));
        }

        /** {@code otherwise} is for the GPUs of which NVML said nothing. */
        List<GpuRead> results(SourceFault otherwise) {
            List<GpuRead> results = new ArrayList<>();
            for (String id : expected()) {
                GpuRead read = reads.remove(id);
                results.add(
                        read != null ? read : new GpuRead.Failed(id, requireNonNullElse(unnamed.poll(), otherwise)));
            }
            results.addAll(reads.values());
            unnamed.forEach(fault -> results.add(new GpuRead.Failed("unnamed-" + results.size(), fault)));
            return results;
        }
    }
}
