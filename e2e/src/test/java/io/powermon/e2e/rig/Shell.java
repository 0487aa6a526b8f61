package io.powermon.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs programs from the project's root, with the pinned tools first on the PATH. */
public record Shell(Map<String, String> environment) {
    public record Result(int status, String output) {}

    public static Shell plain() {
        return new Shell(Map.of(
                "PATH",
                Project.path(".tools/bin") + ":" + Project.path("e2e/bin") + ":" + System.getenv("PATH")
                        + ":/usr/sbin"));
    }

    public Shell with(String name, Object value) {
        Map<String, String> more = new HashMap<>(environment);
        more.put(name, value.toString());
        return new Shell(more);
    }

    public ProcessBuilder builder(String... command) {
        var builder = new ProcessBuilder(
                        Stream.concat(Stream.of("env"), Stream.of(command)).toList())
                .directory(Project.ROOT.toFile())
                .redirectErrorStream(true);
        builder.environment().putAll(environment);
        return builder;
    }

    public Result attempt(String input, String... command) {
        try {
            Process process = builder(command).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.waitFor(), output);
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public String feed(String input, String... command) {
        Result result = attempt(input, command);
        assertThat(result.status)
                .as("%s printed:%n%s", String.join(" ", command), result.output)
                .isZero();
        return result.output;
    }

    public String run(String... command) {
        return feed("", command);
    }

    /** Runs words that hold no spaces. */
    public String line(String words) {
        return run(words.split(" ", -1));
    }

    /** Returns what a command printed as it failed. */
    public String refusal(String input, String... command) {
        Result result = attempt(input, command);
        assertThat(result.status)
                .as("%s printed:%n%s", String.join(" ", command), result.output)
                .isNotZero();
        return result.output;
    }
}
