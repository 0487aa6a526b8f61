package io.powermon.e2e.bench;

import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An ext4 file system on a device of its own, whose writes can be counted with the journal's. */
final class LoopDisk implements AutoCloseable {
    private final Path folder;
    private final Path counters;
    private long bytesAtStart;
    private long startNanos;

    LoopDisk(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        String device = Shell.plain().run("sh", "-ec", """
                truncate -s 600M "$1.img"
                mkfs.ext4 -q -b 4096 -E lazy_itable_init=0,lazy_journal_init=0 "$1.img"
                mount -o loop "$1.img" "$1"
                findmnt -no SOURCE "$1"
                """, "sh", folder.toString());
        counters = Path.of(device.strip().replace("/dev/", "/sys/block/"), "stat");
    }

    /** Call it once the agent has made its log, which it does only once. */
    void startCounting() throws IOException {
        bytesAtStart = bytesWritten();
        startNanos = System.nanoTime();
    }

    private long bytesWritten() throws IOException {
        return 512 * Long.parseLong(Files.readString(counters).strip().split(" +", -1)[6]);
    }

    double megabytesPerDay() throws IOException {
        return (bytesWritten() - bytesAtStart) / 1e6 * 86_400 / Figures.secondsSince(startNanos);
    }

    @Override
    public void close() {
        Shell.plain().run("umount", "--lazy", folder.toString());
    }
}
