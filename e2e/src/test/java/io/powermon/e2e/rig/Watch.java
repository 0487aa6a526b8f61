package io.powermon.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.naturalOrder;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A process that a test depends on. Until the watch is closed, its death ends the waits of the thread that began the
 * watch. A test class runs on one thread, so other classes go on.
 */
final class Watch implements AutoCloseable {
    private static final ThreadLocal<List<Watch>> OF_THREAD = ThreadLocal.withInitial(CopyOnWriteArrayList::new);
    private static final int LINES_SHOWN = 30;

    private final List<Watch> open = OF_THREAD.get();
    private final BooleanSupplier alive;
    private final Path log;
    private final Duration patience;

    Watch(BooleanSupplier alive, Path log) {
        this(alive, log, Duration.ZERO);
    }

    /** With a process whose steps are slow, waits get at least that patience. */
    Watch(BooleanSupplier alive, Path log, Duration patience) {
        this.alive = alive;
        this.log = log;
        this.patience = patience;
        open.add(this);
    }

    /** What {@code spawn} in {@code e2e/bin/common.sh} has started. */
    static Watch ofSpawned(Path folder, String name, Duration patience) {
        try {
            String pid = Files.readString(folder.resolve(name + ".pid")).split(" ", 2)[0];
            Optional<ProcessHandle> process = ProcessHandle.of(Long.parseLong(pid));
            return new Watch(
                    () -> process.filter(ProcessHandle::isAlive).isPresent(), folder.resolve(name + ".log"), patience);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Duration longestPatience(Duration least) {
        return Stream.concat(Stream.of(least), OF_THREAD.get().stream().map(watch -> watch.patience))
                .max(naturalOrder())
                .orElseThrow();
    }

    static Optional<String> firstDeath() {
        return OF_THREAD.get().stream()
                // Another thread may close a watch and end its process meanwhile.
                .filter(watch -> !watch.alive.getAsBoolean() && watch.open.contains(watch))
                .findFirst()
                .map(watch -> "A process has died. " + watch.log + " ends:\n" + watch.endOfLog());
    }

    private String endOfLog() {
        try {
            List<String> lines =
                    new String(Files.readAllBytes(log), UTF_8).lines().toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size()));
        } catch (IOException e) {
            return e.toString();
        }
    }

    @Override
    public void close() {
        open.remove(this);
    }
}
