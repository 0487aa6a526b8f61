package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.SchemaFacts;
import io.powermon.e2e.rig.Shell;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Fails when something that the release offered has gone. {@link VersionSkewIT} compares the metrics of running parts. */
@Tag("api")
class CompatibilityIT {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final Build RELEASED = Build.lastRelease().build();
    private static final Shell SHELL = Shell.plain().with("JAVA_HOME", Project.JDK);

    private static JsonNode read(Build build, String file) throws IOException {
        return YAML.readTree(new File(build.path(file)));
    }

    private static SchemaFacts schemaOf(Build build, String crd) throws IOException {
        return new SchemaFacts(read(build, "crds/" + crd).requiredAt("/spec/versions/0/schema/openAPIV3Schema"));
    }

    private static List<String> find(String group, String text) {
        return Pattern.compile(group, Pattern.MULTILINE)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static void assertKept(String what, Set<String> released, Set<String> current) {
        assertThat(released).as(what).isNotEmpty();
        assertThat(released)
                .as("%s that the release had, and that are gone", what)
                .filteredOn(fact -> !current.contains(fact))
                .isEmpty();
    }

    static Stream<String> releasedCrds() {
        return Stream.of(new File(RELEASED.path("crds")).list()).filter(name -> name.endsWith(".yaml"));
    }

    @ParameterizedTest
    @MethodSource("releasedCrds")
    void everyResourceFieldAndEnumValueStays(String crd) throws IOException {
        SchemaFacts released = schemaOf(RELEASED, crd);
        SchemaFacts current = schemaOf(Build.CURRENT, crd);

        Set<String> needed = new TreeSet<>(released.accepted);
        needed.removeIf(current::acceptsAsFreeText);
        assertKept("fields", needed, current.accepted);
        assertKept("names and columns", namesOf(RELEASED, crd), namesOf(Build.CURRENT, crd));
        assertThat(current.required)
                .as("fields that a released manifest would lack")
                .filteredOn(field -> released.accepted.contains(field.substring(0, field.lastIndexOf('.'))))
                .isSubsetOf(released.required);
    }

    private static Set<String> namesOf(Build build, String crd) throws IOException {
        JsonNode spec = read(build, "crds/" + crd).get("spec");
        Set<String> names = new TreeSet<>();
        Stream.of("/scope", "/names/kind", "/versions/0/name")
                .forEach(name -> names.add(spec.requiredAt(name).asText()));
        spec.at("/names/shortNames").forEach(name -> names.add(name.asText()));
        spec.at("/names/categories").forEach(name -> names.add(name.asText()));
        spec.at("/versions/0/additionalPrinterColumns")
                .forEach(column -> names.add("column " + column.get("name").asText()));
        return names;
    }

    @Test
    void everyChartValueStays() throws IOException {
        String schema = "charts/powermon/values.schema.json";

        assertKept(
                "values",
                new SchemaFacts(read(RELEASED, schema)).accepted,
                new SchemaFacts(read(Build.CURRENT, schema)).accepted);
        assertThat(SHELL.run("helm", "template", Project.CHART, "-f", RELEASED.chart() + "/values.yaml"))
                .contains("kind: Deployment");
    }

    @Test
    void everyAlertAndRecordedMetricStays() {
        assertKept("rules", rulesOf(RELEASED), rulesOf(Build.CURRENT));
    }

    private static Set<String> rulesOf(Build build) {
        String rendered = SHELL.run(
                "helm",
                "template",
                build.chart(),
                "--set=prometheusRule.enabled=true,prometheusRule.compatibility=true");
        return new TreeSet<>(find("\\b((?:alert|record): \\w+)", rendered));
    }

    @Test
    void everyCommandAndFlagStays() {
        for (String program : List.of("agent/target/dist/bin/powermon-agent", "meter/target/dist/bin/powermon-meter")) {
            assertKept("flags", flagsOf(RELEASED.path(program)), flagsOf(Build.CURRENT.path(program)));
        }
    }

    /** As "read --count", from the first column of each help text. */
    private static Set<String> flagsOf(String program) {
        Set<String> flags = new TreeSet<>();
        for (String command : find("^  ([a-z][-a-z]*) ", SHELL.run(program, "--help"))) {
            String help = SHELL.run(program, command, "--help");
            find("^  (-\\w)\\b", help).forEach(flag -> flags.add(command + " " + flag));
            find("^  (?:-\\w, |    )(--[-\\w]+)", help).forEach(flag -> flags.add(command + " " + flag));
        }
        return flags;
    }

    @Test
    void everyDocumentedMetricStays() throws IOException {
        assertKept("metrics", documentedMetricsOf(RELEASED), documentedMetricsOf(Build.CURRENT));
    }

    /** The first column of the manual's tables of metrics. */
    private static Set<String> documentedMetricsOf(Build build) throws IOException {
        String manual;
        try (Stream<Path> pages = Files.walk(build.root().resolve("docs"))) {
            manual = Files.readString(pages.filter(page -> page.endsWith("monitoring.md"))
                    .findFirst()
                    .orElseThrow());
        }
        Set<String> names = new TreeSet<>();
        find("^\\| (`[^|]*)", manual.substring(0, manual.indexOf("## Alerts")))
                .forEach(cell -> names.addAll(find("(\\w+)", cell)));
        return names;
    }
}
