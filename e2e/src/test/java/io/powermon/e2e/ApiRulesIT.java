package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.powermon.api.PowerMonitorSpec;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the API server and Helm accept and refuse, before any operator runs. */
@Tag("api")
class ApiRulesIT {
    @AutoClose
    static ControlPlane kube;

    @BeforeAll
    static void install() {
        kube = ControlPlane.withChart("accounting.enabled=true");
    }

    private static String refusalOf(String kind, String spec) {
        return kube.shell.refusal("---\n" + Kube.resource(kind, "bad", spec), "kubectl", "apply", "-f", "-");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {sampleIntervalSeconds: 0}                          | spec.sampleIntervalSeconds | must be from 1 to 60
            {sampleIntervalSeconds: 61}                         | spec.sampleIntervalSeconds | must be from 1 to 60
            {sampleIntervalSeconds: 5s}                         | spec.sampleIntervalSeconds | integer
            {drift: {maxDeviceHandles: 30}}                     | spec.drift.maxDeviceHandles | must be from 1 to 16
            {sources: {ipmi: {mode: dcmi}}}                     | spec.sources.ipmi.mode | "Auto", "Dcmi"
            {sources: {ipmi: {mode: Dcmi, sensors: [a]}}}       | spec.sources.ipmi | only when mode is Auto or Sensors
            {nodeSelector: {powermon.io/monitor: a}}            | spec.nodeSelector | which the operator sets
            {selector: {matchLabels: {powermon.io/monitor: a}}} | spec.selector | which the operator sets
            {selector: {matchExpressions: [{key: powermon.io/monitor, operator: Exists}]}} | spec.selector | which the operator sets
            {agent: {resources: {limits: {memory: lots}}}}      | spec.agent.resources.limits.memory | should match
            {agent: {tolerations: [{value: a}]}}                | spec.agent.tolerations[0] | operator must be Exists
            {agent: {image: evil}}                              | spec.agent.image | unknown field
            """)
    void anInvalidSpecIsRefusedWithItsFieldAndRange(String spec, String field, String allowed) {
        assertThat(refusalOf("PowerMonitor", spec)).contains(field, allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {pool: a}                                                      | unknown field "spec.selector.pool"
            {matchLabels: {a b: c}}                                        | each key must be a label's name
            {matchLabels: {a: b c}}                                        | each value must be empty, or at most 63
            {matchExpressions: [{key: 'a/', operator: Exists}]}            | must be a label's name
            {matchExpressions: [{key: a}]}                                 | operator: Required
            {matchExpressions: [{key: a, operator: notin, values: [b]}]}   | "DoesNotExist", "Exists", "In", "NotIn"
            {matchExpressions: [{key: a, operator: NotIn}]}                | values must not be empty
            {matchExpressions: [{key: a, operator: In, values: []}]}       | values must not be empty
            {matchExpressions: [{key: a, operator: In, values: ['b,c']}]}  | each value must be empty, or at most 63
            {matchExpressions: [{key: a, operator: Exists, values: [b]}]}  | values must be empty
            """)
    void anInvalidSelectorIsRefusedOnBothKinds(String selector, String message) {
        assertThat(List.of(
                        refusalOf("PowerMonitor", "{selector: " + selector + "}"),
                        refusalOf("PowerBudget", "{limitWatts: 9, selector: " + selector + "}")))
                .allSatisfy(refusal -> assertThat(refusal).contains("spec.selector", message));
    }

    @Test
    void gpusThatAreNotReadCannotBeAddedToTheNode() {
        assertThat(refusalOf("PowerMonitor", "{sources: {gpu: {mode: Disabled, nodeReading: ExcludesGpus}}}"))
                .contains("mode cannot be Disabled");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NodePower  | agents | {}                                                  | {"sequence":%d}
            NodePower  | meters | {}                                                  | {"meter":{"sequence":%d}}
            PowerMeter | pdus   | {credentials: c, servers: {addressAnnotation: bmc}} | {"sequence":%d}
            """)
    void aWriteThatArrivesLateCannotReplaceANewerOne(String kind, String name, String spec, String status) {
        kube.apply(Kube.resource(kind, name, spec));
        String patch =
                "patch " + kind + " " + name + " --subresource status --type merge -p {\"status\":" + status + "}";
        kube.kubectl(patch.formatted(32));

        assertThatThrownBy(() -> kube.kubectl(patch.formatted(27))).hasMessageContaining("a later write");
        kube.kubectl(patch.formatted(33));
    }

    @Test
    void aNameMustFitInALabel() {
        assertThat(kube.shell.refusal(
                        "---\n" + Kube.resource("PowerMonitor", "n".repeat(64), "{}"), "kubectl", "apply", "-f", "-"))
                .contains("at most 63 characters");
    }

    @Test
    void theSchemasDefaultsAreTheClasses() throws IOException {
        kube.apply("{apiVersion: powermon.io/v1alpha1, kind: PowerMonitor, metadata: {name: empty}}");

        assertThat(Samples.parse(kube.kubectl("get pmon empty -o jsonpath={.spec}")))
                .isEqualTo(Samples.parse(new ObjectMapper().writeValueAsString(PowerMonitorSpec.DEFAULTS))
                        .<ObjectNode>deepCopy()
                        .without("nodeSelector"));
    }

    @Test
    void everyExampleApplies() throws IOException {
        try (Stream<Path> examples = Files.list(Project.ROOT.resolve("manifests/examples"))) {
            assertThat(kube.kubectl("apply --dry-run=server --validate=strict -f manifests/examples"))
                    .hasLineCount((int) examples.count());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "operator.replica=2, replica",
        "logging.level=loud, /logging/level",
        "defaultMonitor.spec.sampleIntervalSeconds=99, sampleIntervalSeconds",
        "agent.image.digest=abc, /agent/image/digest"
    })
    void aWrongChartValueIsNamed(String setting, String name) {
        assertThat(kube.shell
                        .refusal("", "helm", "template", Project.CHART, "--set", setting)
                        .lines()
                        .filter(line -> line.startsWith("- at ")))
                .singleElement()
                .asString()
                .contains(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                       | spec.limitWatts: Required
            {limitWatts: 0}                                          | must be from 1 to 1000000000
            {limitWatts: 9, overrides: [{group: a, limitWatts: 1}]}  | overrides need perLabel
            {limitWatts: 9, warningPercent: 2}                       | less than warningPercent
            {limitWatts: 9, perLabel: a b}                           | spec.perLabel
            """)
    void anInvalidBudgetIsRefused(String spec, String message) {
        assertThat(refusalOf("PowerBudget", spec)).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            accounting.enabled=true,operator.replicas=2            | SQLite takes one operator
            accounting.postgresql.url=postgresql://me:pw@db/ledger | must hold no user or password
            accounting.postgresql.url=db:5432                      | must look like postgresql://
            accounting.postgresql.url=postgres://db/l?sslmode=require,accounting.postgresql.caSecretName=ca | would ignore caSecretName
            accounting.pue=0.5                                     | /accounting/pue
            """)
    void aLedgerThatCannotWorkIsRefused(String settings, String message) {
        assertThat(kube.shell.refusal(
                        "", "helm", "template", Project.CHART, "--kube-version=1.30.0", "--set", settings))
                .contains(message);
    }

    @Test
    void postgresTakesTwoReplicasAndWithAccountingOffNothingOfItIsInstalled() {
        String template = "helm template " + Project.CHART + " --kube-version=1.30.0";
        assertThat(kube.shell.line(
                        template + " --set accounting.postgresql.url=postgresql://db/ledger,operator.replicas=2"))
                .contains("POWERMON_LEDGER_URL")
                .doesNotContain("PersistentVolumeClaim");
        assertThat(kube.shell.line(template))
                .doesNotContain("POWERMON_LEDGER", "PersistentVolumeClaim", "[jobs]", "[energyrecords]");
    }

    /** In Helm, a key that is left empty deletes its default. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "logging",
                "logging.format",
                "agent.stateDirectory",
                "operator.image.repository",
                "uninstall.timeoutSeconds"
            })
    void anEmptyValueThatIsNeededIsNamed(String key) {
        assertThat(kube.shell.refusal("", "helm", "template", Project.CHART, "--set", key + "=null"))
                .contains("missing property '" + key.replaceFirst(".*\\.", "") + "'");
    }

    @Test
    void anEmptyOptionalValueIsAsGoodAsNone() {
        String empties = Stream.of(
                        "commonLabels",
                        "commonAnnotations",
                        "image.tag",
                        "image.pullSecrets",
                        "agent.podLabels",
                        "agent.priorityClassName",
                        "agent.image.digest",
                        "operator.nodeSelector",
                        "operator.podAnnotations",
                        "defaultMonitor.spec")
                .map(key -> key + "=null")
                .collect(joining(","));

        assertThat(kube.shell.line("helm template charts/powermon --set " + empties))
                .isEqualTo(kube.shell.line("helm template charts/powermon"));
    }

    @Test
    void aRealReleaseRefusesTheRemovalOfARenderedChart() {
        assertThat(kube.shell.refusal(
                        "",
                        "helm",
                        "upgrade",
                        "powermon",
                        Project.CHART,
                        "-n",
                        Project.NAMESPACE,
                        "--set",
                        "uninstall.run=true"))
                .contains("run `helm uninstall`");
    }

    @Test
    void aSecondReleaseIsRefused() {
        assertThat(kube.shell.refusal("", "helm", "install", "again", Project.CHART, "-n", "default"))
                .contains("powermon is already installed as release powermon-system/powermon");
    }

    @Test
    void theChartPassesOnWhatPlatformTeamsSet() {
        String digest = "sha256:" + "a".repeat(64);
        String rendered = kube.shell.feed("""
                image: {registry: registry.example.com/team/, pullSecrets: [pull]}
                commonLabels: {team: hpc}
                commonAnnotations: {note: 'a "${quoted}" {{ text }}'}
                operator: {image: {digest: '%s'}, priorityClassName: high, tolerations: [{operator: Exists}]}
                agent: {image: {tag: '2'}, podLabels: {tier: node}}
                """.formatted(digest), "helm", "template", Project.CHART, "-f", "-");
        List<HasMetadata> objects = kube.client
                .load(new ByteArrayInputStream(rendered.getBytes(UTF_8)))
                .items();

        assertThat(objects).allSatisfy(object -> {
            assertThat(object.getMetadata().getLabels()).containsEntry("team", "hpc");
            assertThat(object.getMetadata().getAnnotations()).containsEntry("note", "a \"${quoted}\" {{ text }}");
        });
        PodSpec pod = objects.stream()
                .filter(object -> object.getKind().equals("Deployment"))
                .map(object -> kube.client.getKubernetesSerialization().convertValue(object, Deployment.class))
                .findFirst()
                .orElseThrow()
                .getSpec()
                .getTemplate()
                .getSpec();
        assertThat(pod.getContainers().get(0).getImage())
                .isEqualTo("registry.example.com/team/powermon-operator@" + digest);
        assertThat(pod.getPriorityClassName()).isEqualTo("high");
        assertThat(pod.getTolerations()).extracting("key").containsExactly("powermon.io/budget", null);
        assertThat(pod.getImagePullSecrets()).containsExactly(new LocalObjectReference("pull"));
        assertThat(pod.getContainers().get(0).getEnv().get(0).getValue())
                .as("what released kustomizations patch")
                .isEqualTo("registry.example.com/team/powermon-agent:2");
        assertThat(rendered)
                .containsPattern("POWERMON_AGENT_TEMPLATE\n +value: \\|\n")
                .contains("tier: node", "- name: pull");
    }

    @Test
    void everyAlertHasARuleTestAndATroubleshootingEntry() throws IOException {
        String rules = kube.shell.line(
                "helm template charts/powermon -s templates/monitoring.yaml --set prometheusRule.enabled=true");
        List<String> alerts = Pattern.compile("alert: (\\w+)")
                .matcher(rules)
                .results()
                .map(alert -> alert.group(1))
                .toList();

        assertThat(alerts).isNotEmpty();
        assertThat(Files.readString(Project.ROOT.resolve("e2e/alerts-test.yaml")))
                .contains(alerts);
        assertThat(Files.readString(Project.ROOT.resolve("docs/reference/troubleshooting.md")))
                .contains(alerts);
    }

    @Test
    void anAgentsTokenWritesOnlyItsOwnNodesStatus() {
        for (String node : List.of("mine", "other")) {
            kube.addNode(node, Map.of());
            kube.apply(Kube.resource("NodePower", node, "{}"));
        }
        Shell agent = kube.asAgentOf("mine");
        String[] writeOther = apply("--subresource=status");

        eventually(() -> assertThat(agent.refusal(status("other"), writeOther))
                .contains("the agent of node mine may write only its own NodePower"));
        assertThat(kube.as("powermon-agent", "").refusal(status("mine"), apply("--subresource=status")))
                .contains("must be bound to a pod or a node");
        assertThat(agent.refusal(status("mine"), apply("--validate=false")))
                .contains("cannot patch resource \"nodepowers\"");
        assertThat(agent.refusal("", "kubectl", "get", "pods,nodes,pmon"))
                .contains("pods is forbidden", "nodes is forbidden", "powermonitors.powermon.io is forbidden");

        kube.kubectl(
                "create clusterrolebinding moved --clusterrole powermon-agent --serviceaccount moved:powermon-agent");
        eventually(() -> assertThat(kube.shell.refusal(
                        status("other"),
                        "kubectl apply --server-side --validate=false --subresource=status -f - --as system:serviceaccount:moved:powermon-agent"
                                .split(" ")))
                .as("in the namespace that a kustomization gave it")
                .contains("must be bound to a pod or a node"));

        agent.feed(status("mine"), apply("--subresource=status"));
        assertThat(kube.report("mine").watts()).isEqualTo(5);

        assertThat(agent.refusal(
                        "---\n" + Kube.resource("EnergyRecord", "other", "{epoch: e}"), apply("--force-conflicts")))
                .contains("the agent of node mine may write only its own EnergyRecord");
        agent.feed("---\n" + Kube.resource("EnergyRecord", "mine", "{epoch: e}"), apply("--force-conflicts"));
        assertThat(agent.refusal("", "kubectl", "get", "energyrecords")).contains("forbidden");
    }

    private static String status(String node) {
        return "---\n{apiVersion: powermon.io/v1alpha1, kind: NodePower, metadata: {name: " + node
                + "}, status: {watts: 5}}";
    }

    private static String[] apply(String option) {
        return new String[] {"kubectl", "apply", "--server-side", "--validate=false", option, "-f", "-"};
    }
}
