package io.powermon.e2e.rig;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Three real kubelets, with the built images loaded. */
public final class Cluster extends Kube {
    public Cluster() {
        super(
                Path.of(Project.scratch() + "/k8s"),
                folder -> Shell.plain().run("cluster", "up", folder.toString(), "3"));
        for (String image : List.of("operator", "agent")) {
            shell.run("cluster", "load-image", folder.toString(), Project.path(".tools/images/" + image + ".tar"));
        }
    }

    public Path hardware(String node) {
        return folder.resolve(node).resolve("hardware");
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

    /** The cgroup of a pod's container, under one controller. */
    public Path cgroup(Pod pod, String controller) throws IOException {
        String container =
                pod.getStatus().getContainerStatuses().get(0).getContainerID().replace("containerd://", "");
        String root = Files.readAllLines(folder.resolve("cgroups")).stream()
                .filter(path -> path.startsWith("/sys/fs/cgroup/" + controller + "/"))
                .findFirst()
                .orElseThrow();
        return Path.of(shell.run("find", root, "-type", "d", "-name", container).strip());
    }

    @Override
    public void close() {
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
