package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Condition;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.TolerantReading;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A cluster, as its admin sees it. */
public abstract class Kube implements AutoCloseable {
    public final Path folder;
    public final Shell shell;
    public final KubernetesClient client;

    /** {@code script up FOLDER} leaves {@code admin.conf} there, and {@code script down FOLDER} may be repeated. */
    protected Kube(String script, Path folder, String upOptions) {
        this.folder = folder;
        // The processes outlive this JVM, so an interrupted run must stop them too.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Shell.plain().run(script, "down", folder.toString())));
        Shell.plain()
                .line(String.join(" ", script, "up", folder.toString(), upOptions)
                        .strip());
        Path kubeconfig = folder.resolve("admin.conf");
        shell = Shell.plain().with("KUBECONFIG", kubeconfig).with("KUBECACHEDIR", folder.resolve("cache"));
        client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
                .withKubernetesSerialization(TolerantReading.serialization())
                .build();
    }

    public String kubectl(String words) {
        return shell.line("kubectl " + words);
    }

    public void apply(String yaml) {
        shell.feed("---\n" + yaml, "kubectl", "apply", "-f", "-");
    }

    /** As the manual says to, before an upgrade. */
    public void applyCrds(Build build) {
        kubectl("apply --server-side --force-conflicts -f " + build.path("crds"));
    }

    public static String resource(String kind, String name, String spec) {
        return "{apiVersion: powermon.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: %s}"
                .formatted(kind, name, spec);
    }

    /** As a released agent sends periods that have no GPU energy. */
    public void applyRecordInFormat1(String node, EnergyRecordSpec spec) {
        String periods =
                client.getKubernetesSerialization().asJson(spec.periods()).replace("sequenceNumber", "sequence");
        apply(resource("EnergyRecord", node, "{epoch: %s, periods: %s}".formatted(spec.epoch(), periods)));
    }

    public void applyMonitor(String name, String spec) {
        apply(resource("PowerMonitor", name, spec));
    }

    public String json(String yaml) {
        var serialization = client.getKubernetesSerialization();
        return serialization.asJson(serialization.unmarshal("---\n" + yaml, Map.class));
    }

    public void patch(Class<? extends HasMetadata> kind, String name, String yaml) {
        client.resources(kind).withName(name).patch(PatchContext.of(PatchType.JSON_MERGE), json(yaml));
    }

    /** Gives the NodePower CRD a newer version's fields. Paths in the JSON Patch operations start at {@code ROOT}. */
    public void changeNodePowerSchema(String operations) {
        String patch = Samples.parse(json("{all: ["
                        + operations.replace("ROOT", "/spec/versions/0/schema/openAPIV3Schema/properties") + "]}"))
                .get("all")
                .toString();
        shell.run("kubectl", "patch", "crd", "nodepowers.powermon.io", "--type=json", "-p", patch);
    }

    /** Takes a resource out of the operator's {@code role} or {@code clusterrole} for a while. */
    public void withoutOperatorsPermission(String role, String resource, Runnable meanwhile) {
        String get = "-n " + Project.NAMESPACE + " get " + role + " powermon-operator -o json";
        String original = kubectl(get).replaceFirst("\"resourceVersion\": \"\\d+\",", "");
        shell.feed(original.replace('"' + resource + '"', "\"nothing\""), "kubectl", "replace", "-f", "-");
        try {
            meanwhile.run();
        } finally {
            shell.feed(original, "kubectl", "replace", "-f", "-");
        }
    }

    public PowerMonitorStatus monitor(String name) {
        return client.resources(PowerMonitor.class).withName(name).require().getStatus();
    }

    public void applyBudget(String name, String spec) {
        apply(resource("PowerBudget", name, spec));
    }

    public PowerBudgetStatus budget(String name) {
        return client.resources(PowerBudget.class).withName(name).require().getStatus();
    }

    /** As "status reason: message". */
    public String condition(String monitor, String type) {
        Condition condition = monitor(monitor).condition(type).orElseThrow();
        return condition.status() + " " + condition.reason() + ": " + condition.message();
    }

    public NodePower nodePower(String node) {
        return client.resources(NodePower.class).withName(node).require();
    }

    public NodePowerStatus report(String node) {
        return nodePower(node).getStatus();
    }

    /** Waits for that many more reports, and returns the last. */
    public NodePowerStatus awaitReports(String node, int count) {
        long before = requireNonNullElse(report(node).sequence(), 0L);
        eventually(() -> assertThat(report(node).sequence()).isGreaterThanOrEqualTo(before + count));
        return report(node);
    }

    public List<String> events(String reason) {
        return client.v1().events().inNamespace("default").withField("reason", reason).list().getItems().stream()
                .map(Event::getMessage)
                .toList();
    }

    @Override
    public abstract void close();
}
