package io.powermon.e2e.bench;

import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The agent's image, unpacked, so that a local process runs on the shipped Java runtime. */
record ShippedAgent(Path root) {
    /** The first layer is the base. */
    static ShippedAgent unpackInto(Path root) {
        Shell.plain()
                .run(
                        "sh",
                        "-c",
                        "mkdir -p \"$1\" && for layer in $(tar -xOf \"$2\" manifest.json | jq -r '.[0].Layers[1:][]'); do tar -xOf \"$2\" \"$layer\" | tar -x -C \"$1\"; done",
                        "sh",
                        root.toString(),
                        Project.path(".tools/images/agent.tar"));
        return new ShippedAgent(root);
    }

    String javaHome() {
        return root.resolve("opt/java").toString();
    }

    double megabytes() {
        return Long.parseLong(Shell.plain().run("du", "-sb", root.toString()).split("\\s", -1)[0]) / 1e6;
    }

    /** A copy of the launcher that starts a benchmark's class in place of the agent's, with the same JVM options. */
    String launcherOf(Class<?> main) throws IOException {
        Path launcher = root.resolve("opt/powermon/bin/" + main.getSimpleName());
        Files.copy(Path.of(Project.AGENT), launcher, StandardCopyOption.COPY_ATTRIBUTES);
        // The JVM uses the class archive only if the class path begins with the agent, and lies wholly in its folder.
        Shell.plain().run("cp", "-rT", Project.path("e2e/target/test-classes"), root + "/opt/powermon/lib/bench");
        String start = "-cp \"$home/lib/powermon-agent.jar:$home/lib/bench\" --enable-native-access=ALL-UNNAMED "
                + main.getName();
        return Files.writeString(
                        launcher, Files.readString(launcher).replace("-jar \"$home/lib/powermon-agent.jar\"", start))
                .toString();
    }
}
