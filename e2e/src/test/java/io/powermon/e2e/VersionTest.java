package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** A node keeps the image that it has under a tag, so a release with an earlier one's version would not run. */
class VersionTest {
    @Test
    void theTreeHasOneVersionThatNoReleaseHad() throws IOException {
        JsonNode chart = new YAMLMapper().readTree(new File(Project.CHART, "Chart.yaml"));
        String version = chart.get("appVersion").asText();

        assertThat(Build.releases())
                .extracting(Build.Release::version)
                .as("released versions; raise the tree's, as docs/internals/releasing.md says")
                .doesNotContain(version);
        assertThat(chart.get("version").asText()).isEqualTo(version);
        assertThat(Files.readString(Project.ROOT.resolve("pom.xml")))
                .containsPattern("<artifactId>powermon</artifactId>\\s*<version>" + version + "</version>");
        assertThat(Files.readAllLines(Project.ROOT.resolve("CHANGELOG.md"))).contains("## " + version);
    }
}
