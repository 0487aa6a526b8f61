package io.powermon.e2e.hardware;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A node's NVIDIA GPUs and their driver: the other half of {@code nvml-stand-in.c}, and the entries in sysfs. An energy
 * counter is a line in time that the library evaluates at each call, so nothing ticks and the joules are exact.
 */
public final class SimulatedGpus {
    public static final String VERSION = "570.148.08";

    /** Where gpu-operator mounts its driver. */
    public static final String OPERATOR_ROOT = "run/nvidia/driver";

    // Offsets in struct state.
    private static final int REVISION = 0;
    private static final int SESSIONS = 8;
    private static final int OPEN_SESSIONS = 16;
    private static final int HUNG_CALLS = 24;
    private static final int NEXT_SHUTDOWN_MILLIS = 32;
    private static final int TOUCHES = 40;
    private static final int SETTINGS = 168;
    private static final int SIZE = 296 + 16 * 384;
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final Path standIn;
    private final Path hostRoot;
    private final Path libraries;
    private final ByteBuffer state;
    private final List<SimulatedGpu> gpus;
    private String version = "";
    private int loads;
    private NvmlAnswer initAnswer = NvmlAnswer.SUCCESS;
    private Duration initTime = Duration.ZERO;
    private boolean leaks;

    /**
     * The cards are on the bus, and have no driver until {@link #installDriver}.
     *
     * @param standIn the compiled library
     * @param driverRoot below the host's root: empty, or {@link #OPERATOR_ROOT}
     */
    public SimulatedGpus(Path standIn, Path hostRoot, String driverRoot, int count) throws IOException {
        this.standIn = standIn;
        this.hostRoot = hostRoot;
        libraries = Files.createDirectories(hostRoot.resolve(driverRoot).resolve("usr/lib64"));
        try (var file = FileChannel.open(libraries.resolve("nvml-stand-in.state"), CREATE_NEW, READ, WRITE)) {
            state = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).order(ByteOrder.nativeOrder());
        }
        gpus = IntStream.range(0, count)
                .mapToObj(minor -> new SimulatedGpu(this, minor))
                .toList();
        Path devices = Files.createDirectories(hostRoot.resolve(driverRoot).resolve("dev"));
        Files.createFile(devices.resolve("nvidiactl"));
        for (SimulatedGpu gpu : gpus) {
            Files.createFile(devices.resolve("nvidia" + gpu.minor()));
            gpu.setAsleep(false);
            writePciFile(gpu, "vendor", "0x10de");
            writePciFile(gpu, "class", "0x030200");
            Files.createSymbolicLink(pciFolder(gpu).resolve("driver"), Path.of("../../drivers/nvidia"));
        }
        change(() -> {});
    }

    /** By minor number, which is also the order on the bus. */
    public SimulatedGpu get(int minor) {
        return gpus.get(minor);
    }

    public List<SimulatedGpu> all() {
        return gpus;
    }

    public double watts() {
        return gpus.stream().mapToDouble(SimulatedGpu::watts).sum();
    }

    /** The true energy of them all so far. */
    public double joules() {
        return gpus.stream().mapToDouble(SimulatedGpu::joules).sum();
    }

    /** The link that leads to the installed version. */
    public Path library() {
        return libraries.resolve("libnvidia-ml.so.1");
    }

    /** Replaces any other version, whose library then gets code 18. */
    public synchronized void installDriver(String newVersion) throws IOException {
        Path file = Files.copy(standIn, libraries.resolve("libnvidia-ml.so." + newVersion));
        Path link = Files.createSymbolicLink(libraries.resolve("draft"), file.getFileName());
        Files.move(link, library(), ATOMIC_MOVE);
        Files.deleteIfExists(libraries.resolve("libnvidia-ml.so." + version));
        change(() -> {
            if (!version.isEmpty()) {
                reload();
            }
            version = newVersion;
        });
        Files.createDirectories(hostRoot.resolve("sys/module/nvidia"));
    }

    /** The counters restart, and the GPUs get other indexes. */
    public void reloadDriver() {
        change(this::reload);
    }

    private void reload() {
        loads++;
        gpus.forEach(SimulatedGpu::restartCounters);
    }

    public void answerInit(NvmlAnswer answer) {
        change(() -> initAnswer = answer);
    }

    public void setInitTime(Duration time) {
        change(() -> initTime = time);
    }

    public void delayNextShutdown(Duration time) {
        LONGS.setVolatile(state, NEXT_SHUTDOWN_MILLIS, time.toMillis());
    }

    /** Each session then leaves its handle of {@code nvidiactl} open. */
    public void setLeaking(boolean on) {
        change(() -> leaks = on);
    }

    /** How many have begun, in all processes. */
    public long sessions() {
        return counter(SESSIONS);
    }

    /** It includes those of processes that died in one. */
    public long openSessions() {
        return counter(OPEN_SESSIONS);
    }

    public long hungCalls() {
        return counter(HUNG_CALLS);
    }

    long touches(int minor) {
        return counter(TOUCHES + 8 * minor);
    }

    private long counter(int offset) {
        return (long) LONGS.getVolatile(state, offset);
    }

    /** The library waits while the revision is odd, so no call sees half a change or a counter that falls. */
    synchronized void change(Runnable edit) {
        long revision = counter(REVISION);
        LONGS.setVolatile(state, REVISION, revision + 1);
        VarHandle.fullFence();
        long now = System.nanoTime();
        gpus.forEach(gpu -> gpu.settle(now));
        edit.run();
        state.position(SETTINGS).put(SimulatedGpu.text(version));
        state.putLong(gpus.size())
                .putLong(initAnswer.code)
                .putLong(initTime.toMillis())
                .putLong(leaks ? 1 : 0);
        // An index differs from its minor number, as it may on a real node.
        gpus.forEach(gpu -> gpu.writeTo(state, (gpu.minor() + 1 + loads) % gpus.size()));
        LONGS.setVolatile(state, REVISION, revision + 2);
    }

    private Path pciFolder(SimulatedGpu gpu) {
        return hostRoot.resolve("sys/bus/pci/devices").resolve(gpu.pciAddress());
    }

    void writePciFile(SimulatedGpu gpu, String name, String content) {
        Path device = pciFolder(gpu);
        try {
            Files.createDirectories(device.resolve("power"));
            Files.move(Files.writeString(device.resolve("draft"), content + "\n"), device.resolve(name), ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
