package io.powermon.e2e.rig;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Starts the packaged meter under its shipped account. Its Secrets are folders, as the kubelet would mount them. */
public final class MeterProcess {
    private MeterProcess() {}

    public static Daemon start(ControlPlane kube, String pod, String... jvmOptions) throws IOException {
        Shell meter = kube.as("powermon-meter", "")
                .with("JAVA_HOME", Project.JDK)
                .with("JAVA_OPTS", "--limit-modules=" + modulesOfImage() + " " + String.join(" ", jvmOptions))
                .with("POWERMON_NAMESPACE", Project.NAMESPACE)
                .with("POWERMON_POD_NAME", pod);
        Path state = Files.createDirectories(kube.folder.resolve(pod));
        return kube.track(new Daemon(
                kube.folder.resolve(pod + ".log"),
                port -> meter.builder(
                        Project.path("meter/target/dist/bin/powermon-meter"),
                        "run",
                        "--credentials-root=" + kube.folder.resolve("secrets"),
                        "--state-dir=" + state,
                        "--address=127.0.0.1",
                        "--port=" + port)));
    }

    private static String modulesOfImage() throws IOException {
        return Files.readString(Project.ROOT.resolve("src/main/docker/Dockerfile.meter"))
                .replaceFirst("(?s).*--add-modules (\\S+).*", "$1");
    }

    public static void writeSecret(ControlPlane kube, String name, Map<String, String> keys) throws IOException {
        Path folder = Files.createDirectories(kube.folder.resolve("secrets").resolve(name));
        for (var key : keys.entrySet()) {
            Files.writeString(folder.resolve(key.getKey()), key.getValue());
        }
    }

    /** A Node as its kubelet would register it, with its BMC's address in the annotation {@code bmc}. */
    public static void addNode(
            ControlPlane kube, String name, String uuid, String address, Map<String, String> labels) {
        kube.client
                .resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withLabels(labels)
                        .addToAnnotations("bmc", address)
                        .endMetadata()
                        .withNewStatus()
                        .withNewNodeInfo()
                        .withSystemUUID(uuid)
                        .endNodeInfo()
                        .endStatus()
                        .build())
                .create();
    }
}
