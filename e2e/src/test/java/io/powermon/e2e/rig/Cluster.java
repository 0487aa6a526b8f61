package io.powermon.e2e.rig;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Real kubelets, with the built images loaded. */
public final class Cluster extends Kube {
    public static final boolean CGROUP_V2 = Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"));

    /** A kubelet waits up to 5 minutes before it restarts a container. */
    private final Watch init = Watch.ofSpawned(folder, "init", Duration.ofMinutes(6));

    public Cluster() {
        this(3);
    }

    public Cluster(int nodes) {
        this(nodes, List.of(Build.CURRENT));
    }

    public Cluster(int nodes, List<Build> loaded) {
        super("cluster", Project.scratch().resolve("k8s"), "" + nodes);
        loaded.forEach(this::loadImages);
    }

    public void loadImages(Build build) {
        loadImage(build, "operator");
        loadImage(build, "agent");
    }

    public void loadImage(Build build, String component) {
        shell.run("cluster", "load-image", folder.toString(), build.path(".tools/images/" + component + ".tar"));
    }

    /** Returns the HOST:PORT at which pods reach that port of this machine's loopback. */
    public String relay(int port) {
        return shell.run("cluster", "relay", folder.toString(), "" + port).strip();
    }

    public Path hardware(String node) {
        return folder.resolve(node).resolve("hardware");
    }

    /** From inside the cluster's own network. */
    public String curl(String... arguments) {
        return shell.run(Stream.concat(
                        Stream.of(
                                "cluster",
                                "exec",
                                folder.toString(),
                                "curl",
                                "--silent",
                                "--show-error",
                                "--fail-with-body",
                                "--noproxy",
                                "*",
                                "--max-time",
                                "30"),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** The pods of one component, in any namespace, that are not on their way out. */
    public List<Pod> pods(String component) {
        return client
                .pods()
                .inAnyNamespace()
                .withLabel("app.kubernetes.io/name", "powermon-" + component)
                .list()
                .getItems()
                .stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .toList();
    }

    public Pod agentOn(String node) {
        return pods("agent").stream()
                .filter(pod -> node.equals(pod.getSpec().getNodeName()))
                .findFirst()
                .orElseThrow();
    }

    /** Changes when any agent is replaced or restarted. */
    public Set<String> agentProcesses() {
        return pods("agent").stream()
                .map(pod -> pod.getMetadata().getUid() + "/"
                        + pod.getStatus().getContainerStatuses().get(0).getRestartCount())
                .collect(toSet());
    }

    /** Stops the processes of a pod's container where they are, or lets them go on. */
    public void setFrozen(Pod pod, boolean frozen) throws IOException {
        Path cgroup = cgroup(pod, "freezer");
        if (CGROUP_V2) {
            Files.writeString(cgroup.resolve("cgroup.freeze"), frozen ? "1" : "0");
        } else {
            Files.writeString(cgroup.resolve("freezer.state"), frozen ? "FROZEN" : "THAWED");
        }
    }

    /** With SIGKILL, so that its container is restarted. */
    public void kill(Pod pod) throws IOException {
        for (String pid : Files.readAllLines(cgroup(pod, "pids").resolve("cgroup.procs"))) {
            ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    /** Leaves a pod's container no more memory than it has now, and no new thread. */
    public void limitToPresentUse(Pod pod) throws IOException {
        Files.writeString(cgroup(pod, "pids").resolve("pids.max"), "1");
        Path memory = cgroup(pod, "memory");
        Files.writeString(
                memory.resolve(CGROUP_V2 ? "memory.max" : "memory.limit_in_bytes"),
                Files.readString(memory.resolve(CGROUP_V2 ? "memory.current" : "memory.usage_in_bytes")));
    }

    /** The cgroup of a pod's container. On v1 each controller has its own. */
    private Path cgroup(Pod pod, String controller) throws IOException {
        String container =
                pod.getStatus().getContainerStatuses().get(0).getContainerID().replace("containerd://", "");
        String root = Files.readAllLines(folder.resolve("cgroups")).stream()
                .filter(path -> CGROUP_V2 || path.startsWith("/sys/fs/cgroup/" + controller + "/"))
                .findFirst()
                .orElseThrow();
        return Path.of(shell.run("find", root, "-type", "d", "-name", container).strip());
    }

    @Override
    public void close() {
        init.close();
        client.close();
        shell.run(
                "sh",
                "-c",
                "cp \"$1\"/logs/* \"$1/..\"; for f in \"$1\"/node*/var/log/containers/*; do cp \"${f%/var/log/*}$(readlink \"$f\")\" \"$1/../${f##*/}\"; done; true",
                "sh",
                folder.toString());
        shell.run("cluster", "down", folder.toString());
        Project.discard(folder.getParent());
    }
}
