package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.format.StoredAccounting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/** A real etcd and API server with the chart installed, and no kubelet. The product runs as local processes. */
public final class ControlPlane extends Kube {
    private final Deque<Daemon> daemons = new ConcurrentLinkedDeque<>();

    /** Whose chart is installed. An operator understands only the environment that its own chart gives it. */
    private Build installed = Build.CURRENT;

    private final Watch etcd = Watch.ofSpawned(folder, "etcd", Duration.ZERO);
    private Watch apiServer = Watch.ofSpawned(folder, "api", Duration.ZERO);

    public ControlPlane() {
        super("control-plane", Project.scratch(), "");
    }

    public static ControlPlane withChart(String... values) {
        return withChart(Build.CURRENT, values);
    }

    public static ControlPlane withChart(Build build, String... values) {
        var plane = new ControlPlane();
        plane.installed = build;
        plane.shell.run(
                "helm",
                "install",
                "powermon",
                build.chart(),
                "-n",
                Project.NAMESPACE,
                "--create-namespace",
                "--set",
                Stream.concat(Stream.of("defaultMonitor.enabled=false"), Stream.of(values))
                        .collect(joining(",")));
        return plane;
    }

    /** Keeps the CRDs, and the values beside those given. Operators that start from now on are of this build. */
    public void switchChart(Build build, String... values) {
        installed = build;
        shell.run(
                "helm",
                "upgrade",
                "powermon",
                build.chart(),
                "-n",
                Project.NAMESPACE,
                "--reset-then-reuse-values",
                "--set",
                String.join(",", values));
    }

    public void control(String command) {
        if (command.equals("stop-api")) {
            apiServer.close();
        }
        shell.run("control-plane", command, folder.toString());
        if (command.equals("start-api")) {
            apiServer = Watch.ofSpawned(folder, "api", Duration.ZERO);
        }
    }

    public void addNode(String name, Map<String, String> labels) {
        client.resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withLabels(labels)
                        .endMetadata()
                        .build())
                .create();
    }

    /** A shell whose kubeconfig has a service account's token, and so only the shipped RBAC. */
    public Shell as(String account, String tokenOptions) {
        String token = kubectl(
                        ("-n " + Project.NAMESPACE + " create token " + account + " --duration 6h " + tokenOptions)
                                .strip())
                .strip();
        try {
            Path kubeconfig = Files.createTempFile(folder, account, ".conf");
            Files.writeString(
                    kubeconfig,
                    Files.readString(folder.resolve("admin.conf"))
                            .replaceFirst("user: \\{client-certificate[^}]*}", "user: {token: " + token + "}"));
            return shell.with("KUBECONFIG", kubeconfig);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A folder like the one that the kubelet would give the agent of a node. */
    public Path credentialsOf(String node) {
        String request =
                json("{spec: {expirationSeconds: 86400, boundObjectRef: {apiVersion: v1, kind: Node, name: %s}}}"
                        .formatted(node));
        String reply = client.raw(
                "/api/v1/namespaces/" + Project.NAMESPACE + "/serviceaccounts/powermon-agent/token", "POST", request);
        try {
            Path credentials = Files.createTempDirectory(folder, "credentials");
            Files.copy(folder.resolve("ca.crt"), credentials.resolve("ca.crt"));
            return Files.writeString(
                            credentials.resolve("token"),
                            Samples.parse(reply).at("/status/token").asText())
                    .getParent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Shell asAgentOf(String node) {
        return as("powermon-agent", "--bound-object-kind Node --bound-object-name " + node);
    }

    /** The packaged operator, with the environment that its Deployment would give it. */
    public Daemon startOperator(String podName, String... jvmOptions) {
        return startOperator(podName, Map.of(), jvmOptions);
    }

    private Daemon startOperator(String podName, Map<String, String> moreEnvironment, String... jvmOptions) {
        Shell operator = as("powermon-operator", "")
                .with("POWERMON_NAMESPACE", Project.NAMESPACE)
                .with("POWERMON_POD_NAME", podName)
                .with("QUARKUS_HTTP_HOST", "127.0.0.1")
                .with("POWERMON_PAGE_PORT", 0)
                .with("MALLOC_ARENA_MAX", 2);
        var deployment = client.apps()
                .deployments()
                .inNamespace(Project.NAMESPACE)
                .withName("powermon-operator")
                .require();
        for (EnvVar variable : deployment
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getEnv()) {
            String value = valueOf(variable);
            operator = value == null ? operator : operator.with(variable.getName(), value);
        }
        for (var variable : moreEnvironment.entrySet()) {
            operator = operator.with(variable.getKey(), variable.getValue());
        }
        Shell configured = operator.with("JDK_JAVA_OPTIONS", "-XX:MaxRAM=640m " + String.join(" ", jvmOptions));
        return track(new Daemon(
                folder.resolve(podName + ".log"),
                port -> configured
                        .with("QUARKUS_HTTP_PORT", port)
                        .builder(
                                Project.JDK + "/bin/java",
                                "@" + installed.path("src/main/docker/operator.jvm-options"),
                                "-jar",
                                installed.path("operator/target/quarkus-app/quarkus-run.jar"))));
    }

    /** What the pod of `helm test` prints as it passes, with only its own permissions. */
    public String runInstallCheck() {
        apply(Stream.of(shell.line("helm get hooks powermon -n " + Project.NAMESPACE)
                        .split("---\n"))
                .filter(hook -> hook.contains("hooks/test.yaml") && !hook.contains("kind: Pod\n"))
                .collect(joining("---\n")));
        // No controller runs here that would say so.
        kubectl("-n " + Project.NAMESPACE + " patch deployment powermon-operator --subresource status --type merge -p "
                + json("{status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}}"));
        return as("powermon-test", "")
                .with("POWERMON_NAMESPACE", Project.NAMESPACE)
                .with("POWERMON_POD_NAME", "powermon-test")
                .with("POWERMON_AGENT_IMAGE", "unused")
                .with("QUARKUS_HTTP_HOST", "127.0.0.1")
                .with("QUARKUS_HTTP_PORT", 0)
                .run(
                        Project.JDK + "/bin/java",
                        "@" + installed.path("src/main/docker/operator.jvm-options"),
                        "-jar",
                        installed.path("operator/target/quarkus-app/quarkus-run.jar"),
                        "check");
    }

    /** Its wall clock is off by what the file says at each moment, such as {@code +1h}. */
    public Daemon startOperatorWithClock(String podName, Path offset) {
        return startOperator(
                podName,
                Map.of(
                        "LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1",
                        "FAKETIME_TIMESTAMP_FILE", offset.toString(),
                        "FAKETIME_CACHE_DURATION", "1",
                        "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                        "FAKETIME_FORCE_MONOTONIC_FIX", "0"));
    }

    private String valueOf(EnvVar variable) {
        var key =
                variable.getValueFrom() == null ? null : variable.getValueFrom().getSecretKeyRef();
        return key == null
                ? variable.getValue()
                : new String(
                        Base64.getDecoder()
                                .decode(client.secrets()
                                        .inNamespace(Project.NAMESPACE)
                                        .withName(key.getName())
                                        .require()
                                        .getData()
                                        .get(key.getKey())),
                        UTF_8);
    }

    public Path hostRoot(String node) {
        return folder.resolve(node);
    }

    public Path stateFolder(String node) {
        return hostRoot(node).resolve("state");
    }

    public void awaitPodInBooks(String node, String uid) {
        eventually(() -> assertThat(savedAccounting(node).attribution().names()).containsKey(uid));
    }

    public void awaitEmptySpool(String node) {
        eventually(() -> {
            assertThat(savedAccounting(node).closed()).isEmpty();
            assertThat(stateFolder(node).resolve("accounting/spool").toFile().list())
                    .isNullOrEmpty();
        });
    }

    /** It reads the files of a released agent too. */
    public StoredAccounting savedAccounting(String node) {
        var store = new StateStore(stateFolder(node), node);
        store.load();
        return store.savedAccounting().orElseThrow();
    }

    /** The shipped launcher, on the simulated hardware under {@link #hostRoot}. */
    public Daemon startAgent(String node) {
        return startAgent(node, Project.JDK);
    }

    public Daemon startAgent(String node, String javaHome, String... jvmOptions) {
        return startAgent(node, Build.CURRENT, javaHome, shell, jvmOptions);
    }

    public Daemon startAgent(String node, Build build) {
        return startAgent(node, build, Project.JDK, shell);
    }

    public Daemon startAgentNamingTenants(String node) {
        return startAgent(node, Build.CURRENT, Project.JDK, shell.with("TENANT_METRICS", true));
    }

    /** With the variables that its monitor's DaemonSet would give it. */
    public Daemon startAgentOf(String monitor, String node) {
        Shell configured = shell;
        for (EnvVar variable : agentContainer(monitor).getEnv()) {
            configured =
                    variable.getValue() == null ? configured : configured.with(variable.getName(), variable.getValue());
        }
        return startAgent(node, Build.CURRENT, Project.JDK, configured);
    }

    public Container agentContainer(String monitor) {
        return client.apps()
                .daemonSets()
                .inNamespace(Project.NAMESPACE)
                .withName("powermon-agent-" + monitor)
                .require()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0);
    }

    private Daemon startAgent(String node, Build build, String javaHome, Shell environment, String... jvmOptions) {
        Path credentials = credentialsOf(node);
        Shell agent = environment
                .with("LD_PRELOAD", Project.STAND_IN)
                .with("JAVA_HOME", javaHome)
                // A crash would leave its report in the checkout.
                .with(
                        "JAVA_OPTS",
                        "-XX:ErrorFile=" + folder.resolve(node + "-crash.log") + " " + String.join(" ", jvmOptions));
        return track(new Daemon(
                folder.resolve(node + ".log"),
                port -> agent.builder(
                        build.agent(),
                        "run",
                        "--node-name",
                        node,
                        "--api-server",
                        client.getMasterUrl().toString(),
                        "--credentials",
                        credentials.toString(),
                        "--host-root",
                        hostRoot(node).toString(),
                        "--state-dir",
                        stateFolder(node).toString(),
                        "--address",
                        "127.0.0.1",
                        "--port",
                        "" + port)));
    }

    Daemon track(Daemon daemon) {
        daemons.add(daemon);
        return daemon;
    }

    @Override
    public void close() {
        daemons.forEach(Daemon::kill);
        etcd.close();
        apiServer.close();
        client.close();
        control("down");
        Project.discard(folder);
    }
}
