package io.powermon.e2e.bench;

import static java.util.stream.Collectors.joining;

import io.powermon.e2e.rig.Daemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A process's CPU time by the name of its threads, which explains a figure without a profiler's own cost. */
record ThreadTimes(Map<String, Long> nanos) {
    static ThreadTimes of(Daemon daemon) throws IOException {
        Map<String, Long> nanos = new HashMap<>();
        try (Stream<Path> tasks = Files.list(Path.of("/proc/" + daemon.pid() + "/task"))) {
            for (Path task : tasks.toList()) {
                try {
                    nanos.merge(
                            Files.readString(task.resolve("comm")).strip().replaceFirst("[-#]?\\d+$", ""),
                            Long.parseLong(
                                    Files.readString(task.resolve("schedstat")).split(" ", -1)[0]),
                            Long::sum);
                } catch (NoSuchFileException ended) {
                    // Only threads that still run are counted.
                }
            }
        }
        return new ThreadTimes(nanos);
    }

    ThreadTimes since(ThreadTimes earlier) {
        Map<String, Long> difference = new HashMap<>(nanos);
        difference.replaceAll((name, now) -> now - earlier.nanos.getOrDefault(name, 0L));
        return new ThreadTimes(difference);
    }

    /** Those with 1% or more, largest first. */
    String shares() {
        long total = nanos.values().stream().mapToLong(Long::longValue).sum();
        return nanos.entrySet().stream()
                .filter(thread -> 100 * thread.getValue() >= total)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(thread -> thread.getKey() + " " + Math.round(100.0 * thread.getValue() / total) + "%")
                .collect(joining(", "));
    }
}
