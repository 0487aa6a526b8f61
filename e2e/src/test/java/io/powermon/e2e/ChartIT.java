package io.powermon.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.SecretVolumeSource;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the chart and the manifests give where no Helm release is made. */
@Tag("api")
class ChartIT {
    private final Shell shell = Shell.plain();

    private String render(String options) {
        return shell.line("helm template " + Project.CHART + " --set accounting.enabled=true" + options);
    }

    @Test
    void aRenderedChartRunsNothingButTheOperator() {
        assertThat(render("")).doesNotContain("helm.sh/hook", "kind: Job", "kind: Pod\n", "powermon-uninstall");
    }

    @Test
    void noEmptyDirKeepsTheAutoscalerFromTheOperatorsNode() {
        assertThat(render("").lines().filter(line -> line.contains("emptyDir")))
                .isNotEmpty()
                .allMatch(line -> line.contains("medium: Memory"));
    }

    @Test
    void onOpenShiftTheAgentMayBePrivilegedAndTheOperatorAsksForNoGroup() {
        assertThat(render(" --api-versions security.openshift.io/v1"))
                .containsPattern("securitycontextconstraints]\n +resourceNames: \\[privileged]\n +verbs: \\[use]")
                .contains("openshift.io/required-scc: privileged")
                .doesNotContain("fsGroup", "runAsUser");
        assertThat(render("")).contains("fsGroup").doesNotContain("openshift");
    }

    @Test
    void theManualsKustomizationChangesBothImages(@TempDir Path overlay) throws IOException {
        String images = Project.excerpt("docs/reference/deployment.md", "(?m)^images:\n(  .*\n)+");
        Path manifests = overlay.toRealPath().relativize(Project.ROOT.resolve("manifests"));
        Files.writeString(overlay.resolve("kustomization.yaml"), "resources: [" + manifests + "]\n" + images);

        assertThat(shell.line("kubectl kustomize " + overlay))
                .contains(
                        "image: registry.example.com/platform/powermon-operator:",
                        "value: registry.example.com/platform/powermon-agent:")
                .doesNotContain("localhost/");
    }

    @Test
    void aReleasedChartKeepsItsDigestInAMirrorAndYieldsToAnImageThatIsAskedFor(@TempDir Path folder)
            throws IOException {
        String signed = "sha256:" + "1".repeat(64);
        String own = "sha256:" + "2".repeat(64);
        String version = Build.CURRENT.version();
        shell.run("cp", "-r", Project.CHART, folder.toString());
        Files.writeString(
                folder.resolve("powermon/Chart.yaml"),
                "  artifacthub.io/images: '[{name: powermon-agent, image: origin/powermon-agent@%s}]'"
                        .formatted(signed),
                StandardOpenOption.APPEND);

        Map.of(
                        "image.registry=mirror",
                        "mirror/powermon-agent:" + version + "@" + signed,
                        "agent.image.repository=copy/powermon-agent",
                        "localhost/copy/powermon-agent:" + version + "@" + signed,
                        "agent.image.repository=own",
                        "localhost/own:" + version,
                        "image.tag=" + version,
                        "localhost/powermon-agent:" + version,
                        "agent.image.tag=own",
                        "localhost/powermon-agent:own",
                        "agent.image.digest=" + own,
                        "localhost/powermon-agent@" + own)
                .forEach(
                        (value, image) -> assertThat(shell.line("helm template " + folder + "/powermon --set " + value))
                                .contains("value: \"" + image + "\""));
    }

    @Test
    void aTariffThatTheOperatorWouldRefuseIsNotRendered() {
        String price = " --set accounting.tariffs.price[%1$d].from=%2$s,accounting.tariffs.price[%1$d].value=1";

        assertThatThrownBy(() -> render(price.formatted(0, "2026-02-30")))
                .hasMessageContaining("there is no day 2026-02-30");
        assertThatThrownBy(() -> render(price.formatted(0, "2026-02-01") + price.formatted(1, "2026-02-01")))
                .hasMessageContaining("two entries from 2026-02-01");
    }

    @Test
    void thePagesServiceIsOffByDefaultAndAnIngressNeedsIt() {
        assertThat(render("")).doesNotContain("kind: Service\n", "tokenreviews", "clusterreports", "POWERMON_SERVICE");
        String ingress = " --set page.ingress.enabled=true,page.ingress.host=power.example.com";
        assertThatThrownBy(() -> render(ingress)).hasMessageContaining("needs page.service.enabled");
        assertThat(render(ingress
                        + ",page.service.enabled=true,page.service.tlsSecretName=tls,networkPolicy.enabled=true"))
                .contains(
                        "port: 443, targetPort: page",
                        "service: {name: powermon, port: {name: https}}",
                        "- port: page");
    }

    @Test
    void onlyTheKeysThatAreReadOfASecretAreMounted() {
        String rendered = render(" --set accounting.postgresql.url=postgresql://db/powermon"
                + ",accounting.postgresql.caSecretName=db-ca,page.service.enabled=true,page.service.tlsSecretName=tls"
                + ",meter.enabled=true,meter.secrets={bmc} -s templates/operator.yaml -s templates/meter.yaml");

        Map<String, List<String>> filesBySecret = new KubernetesSerialization()
                .<List<HasMetadata>>unmarshal(rendered).stream()
                        .filter(Deployment.class::isInstance)
                        .flatMap(
                                object -> ((Deployment) object).getSpec().getTemplate().getSpec().getVolumes().stream())
                        .map(Volume::getSecret)
                        .filter(Objects::nonNull)
                        .collect(toMap(
                                SecretVolumeSource::getSecretName,
                                secret -> secret.getItems().stream()
                                        .map(KeyToPath::getPath)
                                        .toList()));

        assertThat(filesBySecret)
                .containsOnlyKeys("db-ca", "tls", "bmc")
                .containsEntry("db-ca", List.of("ca.crt"))
                .containsEntry("tls", List.of("tls.crt", "tls.key"));
        assertThat(filesBySecret.get("bmc")).contains("password", "ca.crt").doesNotContain("ca.key");
    }

    @Test
    void theMeterIsOffByDefaultAndAloneMountsItsSecrets() {
        assertThat(render(" --set meter.secrets={bmc}"))
                .doesNotContain("powermon-meter", "METER", "status.meter", "bmc");

        String on = " --set meter.enabled=true,meter.secrets={bmc.example}";
        assertThat(render(on + " -s templates/meter.yaml"))
                .contains("secretName: \"bmc.example\"", "mountPath: /etc/powermon/credentials/bmc.example,");
        assertThat(render(on + " -s templates/operator.yaml")).doesNotContain("bmc.example");
    }
}
