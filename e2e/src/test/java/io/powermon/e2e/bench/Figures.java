package io.powermon.e2e.bench;

import static org.awaitility.Awaitility.await;

import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** A benchmark's results: printed, and kept in {@code e2e/target/bench.md}. A missed target fails nothing. */
final class Figures {
    private Figures() {}

    @SuppressWarnings("AnnotateFormatMethod")
    static synchronized void record(String measure, String format, Object... values) {
        String row = "| " + measure + " | " + String.format(Locale.ROOT, format, values) + " |\n";
        System.out.print(row);
        try {
            Files.writeString(
                    Project.ROOT.resolve("e2e/target/bench.md"),
                    row,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    /** User and system time, with that of ended children. */
    static double cpuSeconds(Daemon daemon) throws IOException {
        String[] fields = Files.readString(Path.of("/proc/" + daemon.pid() + "/stat"))
                .replaceFirst(".*\\) ", "")
                .split(" ", -1);
        return IntStream.rangeClosed(11, 14)
                        .mapToLong(field -> Long.parseLong(fields[field]))
                        .sum()
                / 100.0;
    }

    /** Returns how long it took. */
    static double timeUntil(Callable<Boolean> condition) {
        long start = System.nanoTime();
        await().atMost(Duration.ofMinutes(20))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptions()
                .until(condition);
        return secondsSince(start);
    }
}
