package io.powermon.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails when a generated file disagrees with the classes. With {@code -Dgenerate} it rewrites the file instead. */
class GeneratedFilesTest {
    private static final Path PROJECT = Path.of("..");
    private static final List<ObjectNode> CRDS = new ArrayList<>();

    @BeforeAll
    static void generate(@TempDir Path scratch) throws IOException {
        CRDS.add(CrdSchema.of(PowerMonitor.class, scratch));
        CRDS.add(CrdSchema.of(NodePower.class, scratch));
        CRDS.add(CrdSchema.of(PowerBudget.class, scratch));
        CRDS.add(CrdSchema.of(PowerMeter.class, scratch));
        CRDS.add(CrdSchema.of(EnergyRecord.class, scratch));
    }

    @ParameterizedTest
    @ValueSource(strings = {"crds", "charts/powermon/crds", "manifests/crds"})
    void crdsMatchTheClasses(String folder) throws IOException {
        for (ObjectNode crd : CRDS) {
            check(
                    folder + "/" + crd.at("/metadata/name").asText() + ".yaml",
                    "# Generated from the Java classes by `make generate`.\n" + CrdSchema.yaml(crd));
        }
    }

    @Test
    void theChartAcceptsTheSameSpecAsTheCrd() throws IOException {
        String name = "charts/powermon/values.schema.json";
        var json = new ObjectMapper();
        ObjectNode values = json.readValue(PROJECT.resolve(name).toFile(), ObjectNode.class);
        values.withObject("/definitions")
                .set(
                        "generatedMonitorSpec",
                        CrdSchema.jsonSchema(
                                CRDS.get(0).at("/spec/versions/0/schema/openAPIV3Schema/properties/spec")));

        check(name, json.writerWithDefaultPrettyPrinter().writeValueAsString(values) + "\n");
    }

    @Test
    void apiReferenceMatchesTheClasses() throws IOException {
        check("docs/reference/api.md", ApiReference.of(CRDS));
    }

    @Test
    void everyFieldIsDescribedAndNoneIsAFloat() {
        CRDS.forEach(crd -> checkFields(crd.at("/spec/versions/0/schema/openAPIV3Schema")));
    }

    private static void checkFields(JsonNode schema) {
        for (var field : schema.path("properties").properties()) {
            assertThat(field.getValue().path("description").asText())
                    .as(field.getKey())
                    .isNotBlank();
            assertThat(field.getValue().path("type").asText())
                    .as(field.getKey())
                    .isNotEqualTo("number");
            if (!field.getKey().equals(CrdSchema.FORMAT_2_LIST)) {
                checkFields(field.getValue());
                checkFields(field.getValue().path("items"));
            }
        }
    }

    private static void check(String name, String expected) throws IOException {
        Path file = PROJECT.resolve(name);
        if (Boolean.getBoolean("generate")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, expected);
        }
        assertThat(file)
                .as("%s is out of date; run `make generate`", name)
                .content(UTF_8)
                .isEqualToNormalizingNewlines(expected);
    }
}
