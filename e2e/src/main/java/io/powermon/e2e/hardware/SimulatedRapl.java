package io.powermon.e2e.hardware;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;

/** A two-socket powercap tree whose counters run, with the overlapping zones that a real one has. */
public final class SimulatedRapl implements AutoCloseable {
    private static final long PACKAGE_RANGE = 262_143_328_850L;
    private static final long DRAM_RANGE = 65_712_999_613L;
    private static final int COUNTER_BYTES = 13;

    private final Path sys;
    private final List<Zone> zones = new ArrayList<>();
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();

    private volatile DoubleSupplier watts;
    private volatile double joules;
    private long tickNanos = System.nanoTime();

    /** {@code share} is its part of the power of CPU and memory. */
    private record Zone(MappedByteBuffer counter, long range, double share) {}

    @SuppressWarnings("FutureReturnValueIgnored") // a test sees the counters stop
    public SimulatedRapl(Path hostRoot, double watts) throws IOException {
        this.sys = hostRoot.resolve("sys");
        this.watts = () -> watts;
        for (int socket = 0; socket < 2; socket++) {
            String zone = "intel-rapl:" + socket;
            add("intel-rapl/" + zone, "package-" + socket, PACKAGE_RANGE, 0.4);
            add("intel-rapl/" + zone + "/" + zone + ":0", "core", PACKAGE_RANGE, 0.3);
            add("intel-rapl/" + zone + "/" + zone + ":1", "dram", DRAM_RANGE, 0.1);
        }
        add("intel-rapl-mmio/intel-rapl-mmio:0", "package-0", PACKAGE_RANGE, 0.4);
        tick();
        ticker.scheduleWithFixedDelay(this::tick, 0, 40, TimeUnit.MILLISECONDS);
    }

    public void setWatts(double cpuAndMemory) {
        watts = () -> cpuAndMemory;
    }

    /** It is asked at each tick, for the mean watts since the last. */
    public void setPower(DoubleSupplier cpuAndMemory) {
        watts = cpuAndMemory;
    }

    /** The true energy of CPU and memory so far. */
    public double joules() {
        return joules;
    }

    private void add(String path, String name, long range, double share) throws IOException {
        Path folder =
                Files.createDirectories(sys.resolve("devices/virtual/powercap").resolve(path));
        Files.writeString(folder.resolve("name"), name + "\n");
        Files.writeString(folder.resolve("max_energy_range_uj"), range + "\n");
        Path link = Files.createDirectories(sys.resolve("class/powercap")).resolve(folder.getFileName());
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, Path.of("../../devices/virtual/powercap", path));
        try (var file = FileChannel.open(folder.resolve("energy_uj"), CREATE, READ, WRITE)) {
            // A write call waits for a busy disk, which the agent sees as a swing in power.
            zones.add(new Zone(file.map(FileChannel.MapMode.READ_WRITE, 0, COUNTER_BYTES), range, share));
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one thread at a time writes it
    private void tick() {
        long now = System.nanoTime();
        joules += watts.getAsDouble() * (now - tickNanos) / 1e9;
        tickNanos = now;
        for (Zone zone : zones) {
            // Each counter starts 500 J short of its wrap, so that every run crosses one.
            long microjoules = (zone.range - 500_000_000 + (long) (joules * zone.share * 1e6)) % zone.range;
            zone.counter.put(0, "%012d\n".formatted(microjoules).getBytes(StandardCharsets.US_ASCII));
        }
    }

    @Override
    public void close() {
        ticker.shutdown();
        try {
            ticker.awaitTermination(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
