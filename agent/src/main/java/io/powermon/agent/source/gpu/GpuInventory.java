package io.powermon.agent.source.gpu;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.PciGpu;
import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** Remembers the GPUs on the PCI bus. It looks again now and then, since a driver or a device can come late. */
public final class GpuInventory {
    private static final long WITH_GPUS_NANOS = Duration.ofMinutes(1).toNanos();
    private static final long WITHOUT_GPUS_NANOS = Duration.ofMinutes(10).toNanos();

    private final Host host;
    private final MonotonicClock clock;
    private List<PciGpu> gpus = List.of();
    private long dueNanos;

    public GpuInventory(Host host, MonotonicClock clock) {
        this.host = host;
        this.clock = clock;
        dueNanos = clock.nanos();
    }

    Host host() {
        return host;
    }

    public synchronized List<PciGpu> gpus(Predicate<PciGpu> wanted) {
        if (clock.nanos() - dueNanos >= 0) {
            gpus = PciGpu.allOn(host);
            dueNanos = clock.nanos() + (gpus.isEmpty() ? WITHOUT_GPUS_NANOS : WITH_GPUS_NANOS);
        }
        return gpus.stream().filter(wanted).toList();
    }
}
