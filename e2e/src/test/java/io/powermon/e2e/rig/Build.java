package io.powermon.e2e.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One packaged version of the product: the working tree, or a release. */
public record Build(Path root) {
    public static final Build CURRENT = new Build(Project.ROOT);

    public record Release(String version, String commit) {
        /** The first call on a machine builds it. */
        public Build build() {
            return new Build(Path.of(Shell.plain().run("released", commit).strip()));
        }

        public Build buildWithImages() {
            return new Build(
                    Path.of(Shell.plain().run("released", commit, "images").strip()));
        }
    }

    /** Oldest first. */
    public static List<Release> releases() {
        try {
            return Files.readAllLines(Project.ROOT.resolve("e2e/releases")).stream()
                    .map(line -> line.split(" ", 2))
                    .map(words -> new Release(words[0], words[1]))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Release lastRelease() {
        return releases().get(releases().size() - 1);
    }

    public String path(String relative) {
        return root.resolve(relative).toString();
    }

    public String chart() {
        return path("charts/powermon");
    }

    public String image(String component) {
        return "localhost/powermon-" + component + ":" + version();
    }

    public String version() {
        try {
            JsonNode chart = new YAMLMapper().readTree(new File(chart(), "Chart.yaml"));
            return chart.get("appVersion").asText();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String agent() {
        return path("agent/target/dist/bin/powermon-agent");
    }
}
