package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A local process with an HTTP port on loopback. If it ends by itself, so do the test's waits. */
public final class Daemon implements AutoCloseable {
    /** A port is found free some time before it is bound, so two runs on one machine begin in different places. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(15_000 + (int) (ProcessHandle.current().pid() % 47) * 100);

    public final int port;
    private final Path log;
    private final ProcessBuilder builder;
    private volatile Process process;
    private volatile Watch watch;

    public Daemon(Path log, IntFunction<ProcessBuilder> onPort) {
        this.port = freePort();
        this.log = log;
        this.builder = onPort.apply(port).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        start();
    }

    /** Below the range that outgoing connections take theirs from, and never the same twice. */
    static int freePort() {
        while (true) {
            try (var probe = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                assertThat(NEXT_PORT.get()).isLessThan(20_000);
            }
        }
    }

    public void start() {
        if (watch != null) {
            watch.close();
        }
        try {
            process = builder.start();
            watch = new Watch(process::isAlive, log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM, and returns the exit code. */
    public int terminate() {
        watch.close();
        process.destroy();
        return process.onExit().join().exitValue();
    }

    public void kill() {
        watch.close();
        process.destroyForcibly().onExit().join();
    }

    /** Until its next start, waits go on if it ends. */
    public Daemon mayExit() {
        watch.close();
        return this;
    }

    /** Waits until it ends by itself, and returns the exit code. */
    public int awaitExit() {
        mayExit();
        eventually(() ->
                assertThat(isAlive()).as("the process of %s is alive", log).isFalse());
        return process.exitValue();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    public String log() throws IOException {
        return Files.readString(log);
    }

    /** Throws unless the answer is 200. */
    public String get(String path) throws IOException {
        var connection = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
        connection.setReadTimeout(60_000);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    public Metrics metrics() throws IOException {
        return new Metrics(get("/metrics"));
    }

    /** A number from {@code /proc/PID/status}, such as Threads or VmRSS. */
    public long status(String field) throws IOException {
        Matcher line =
                Pattern.compile(field + ":\\s+(\\d+)").matcher(Files.readString(Path.of("/proc/" + pid() + "/status")));
        assertThat(line.find()).isTrue();
        return Long.parseLong(line.group(1));
    }

    public long handles() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid() + "/fd"))) {
            return descriptors.count();
        }
    }

    @Override
    public void close() {
        kill();
    }
}
