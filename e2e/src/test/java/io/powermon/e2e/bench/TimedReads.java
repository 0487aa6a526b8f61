package io.powermon.e2e.bench;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.catalog.Hardware;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.agent.source.ipmi.DcmiSource;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;

/** Runs in the guest, and prints the mean milliseconds of a DCMI read: the handle check, open, request and close. */
final class TimedReads {
    private static final int READS = 300;

    private TimedReads() {}

    public static void main(String[] args) throws SourceFault {
        var source = new DcmiSource(new SourceCatalog(
                        Hardware.of(new Host(Path.of("/")), null, null), SessionGuard.NONE, MonotonicClock.SYSTEM)
                .bmc());
        long start = 0;
        for (int read = -READS; read < READS; read++) {
            start = read == 0 ? System.nanoTime() : start;
            source.read();
        }
        System.out.println((System.nanoTime() - start) / 1e6 / READS);
    }
}
