package io.powermon.e2e.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** Replays a capture with the shipped program that made it, and with no simulated hardware. */
public final class Captures {
    private Captures() {}

    /** The samples as JSON, and then any warnings. */
    public static List<String> replay(Path file) {
        String program = parse(file).path("program").asText().equals("powermon-meter")
                ? Project.path("meter/target/dist/bin/powermon-meter")
                : Project.AGENT;
        Shell.Result result = Shell.plain()
                .with("JAVA_HOME", Project.JDK)
                .attempt("", program, "read", "--output", "json", "--replay", file.toString());
        assertThat(result.status()).as(result.output()).isBetween(0, 1);
        return result.output().lines().toList();
    }

    /** Returns the last sample. */
    public static JsonNode assertReplaysAsPrinted(Path file) {
        List<String> replayed = replay(file);
        assertThat(replayed)
                .isEqualTo(parse(file)
                        .get("printed")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList());
        return Samples.parse(replayed.get(replayed.size() - 1));
    }

    private static JsonNode parse(Path file) {
        try {
            return new ObjectMapper().readTree(file.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
