package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;

/** {@code make release} of a copy of the working tree, with a throwaway key, to a registry that the nodes can reach. */
public final class LocalRelease implements AutoCloseable {
    public static final String SOURCE = "https://git.example.com/platform/powermon";

    /** What a release reads. The tests' own build stands in for its Maven run. */
    private static final String INPUTS = "Makefile LICENSE .gitignore .dockerignore charts src/main/docker e2e/bin"
            + " agent/target/dist meter/target/dist operator/target/quarkus-app";

    public final Path checkout;
    public final String registry;
    private final Cluster cluster;
    private final Daemon server;
    private final Shell shell;

    public LocalRelease(Cluster cluster) throws IOException {
        this.cluster = cluster;
        Path config = Files.writeString(
                cluster.folder.resolve("registry.yaml"),
                "{version: 0.1, storage: {filesystem: {rootdirectory: %s/registry}}}".formatted(cluster.folder));
        server = new Daemon(
                cluster.folder.resolve("registry.log"),
                port -> Shell.plain()
                        .with("REGISTRY_HTTP_ADDR", "127.0.0.1:" + port)
                        .builder("docker-registry", "serve", config.toString()));
        registry = "127.0.0.1:" + server.port + "/platform";
        shell = Shell.plain()
                .with("REGISTRY", registry)
                .with("COSIGN_PASSWORD", "secret")
                .with("GIT_CONFIG_GLOBAL", "/dev/null");
        shell.line("cluster registry " + cluster.folder + " " + server.port);
        eventually(() -> server.get("/v2/"));

        checkout = Files.createDirectory(cluster.folder.resolve("checkout"));
        shell.line("cp -a --parents " + INPUTS + " " + checkout);
        git("init");
        git("remote add origin " + SOURCE.replace("//", "//user:token@") + ".git");
        git("add --all");
        git("-c user.name=test -c user.email=test@example.com commit --message test");
        for (String key : new String[] {"release", "other"}) {
            shell.line("cosign generate-key-pair --output-key-prefix " + cluster.folder.resolve(key));
        }
    }

    public String git(String words) {
        return shell.line("git -C " + checkout + " " + words).strip();
    }

    public Shell.Result make() {
        return offline(
                "local-images make -C %s release MVN=true KEY=%s/release.key".formatted(checkout, cluster.folder));
    }

    /** Runs the manual's function, with the key "release" or "other". */
    public Shell.Result verified(String key, String name, String version) throws IOException {
        String function = Project.excerpt("docs/reference/verify.md", "(?ms)^verified\\(\\) \\{$.*?^}$");
        Path script = Files.writeString(
                cluster.folder.resolve("verify.sh"),
                "%s%nTRUST=(--key %s/%s.pub --insecure-ignore-tlog) VERSION=%s%nverified %s"
                        .formatted(function, cluster.folder, key, version, name));
        return offline("bash " + script);
    }

    public Shell.Result verifySignature(String name) {
        return cosign("verify", name);
    }

    /** The predicate of a verified attestation. */
    public JsonNode attestation(String type, String name) {
        String output = cosign("verify-attestation --type " + type, name).output();
        String envelope = output.lines()
                .filter(line -> line.startsWith("{"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(output));
        byte[] statement = Base64.getDecoder()
                .decode(Samples.parse(envelope).get("payload").asText());
        return Samples.parse(new String(statement, StandardCharsets.UTF_8)).get("predicate");
    }

    /** Pushes the content of one name and tag under another. */
    public void copy(String from, String to) {
        shell.line("skopeo copy --src-tls-verify=false --dest-tls-verify=false docker://%1$s/%2$s docker://%1$s/%3$s"
                .formatted(registry, from, to));
    }

    private Shell.Result cosign(String command, String name) {
        return offline("cosign %s --key %s/release.pub --insecure-ignore-tlog %s/%s"
                .formatted(command, cluster.folder, registry, name));
    }

    /** On the cluster's network, which reaches the registry and has no route out. */
    private Shell.Result offline(String words) {
        return shell.attempt("", ("cluster exec " + cluster.folder + " " + words).split(" ", -1));
    }

    @Override
    public void close() {
        server.close();
    }
}
