package io.powermon.e2e.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The checkout, and what the build and {@code e2e/bin/setup} left in it. */
public final class Project {
    public static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    public static final String NAMESPACE = "powermon-system";
    public static final String CHART = path("charts/powermon");
    public static final String AGENT = path("agent/target/dist/bin/powermon-agent");
    public static final String JDK = path(".tools/jdk");
    public static final String STAND_IN = path(".tools/ipmi-stand-in.so");
    public static final Path NVML_STAND_IN = ROOT.resolve(".tools/nvml-stand-in.so");

    private Project() {}

    public static String path(String relative) {
        return ROOT.resolve(relative).toString();
    }

    /** The first match in a page of the manual, for a test that runs what the manual says. */
    public static String excerpt(String page, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(ROOT.resolve(page)))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }

    /** The full length of a soak under {@code make bench}, and a short form otherwise. */
    public static int length(int full, int brief) {
        return Boolean.getBoolean("soak") ? full : brief;
    }

    /** Short, because it will hold sockets. */
    public static Path scratch() {
        try {
            return Files.createTempDirectory(Path.of("/tmp"), "powermon-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps the logs in {@code e2e/target/logs}. */
    public static void discard(Path scratch) {
        String logs = path("e2e/target/logs/" + scratch.getFileName());
        Shell.plain()
                .run(
                        "sh",
                        "-c",
                        "mkdir -p \"$2\"; find \"$1\" -maxdepth 2 -name '*.log' -exec cp {} \"$2\" \\; ; rm -rf --one-file-system \"$1\"",
                        "sh",
                        scratch.toString(),
                        logs);
    }
}
