package io.powermon.e2e.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.powermon.e2e.hardware.QemuLink;
import io.powermon.e2e.hardware.SimulatedBmc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** A QEMU guest with the real IPMI driver, in front of a simulated BMC. */
public final class Guest implements AutoCloseable {
    public static final String SHARE = "/run/share";
    public static final String NR_USERS = "/sys/class/ipmi/ipmi0/device/nr_users";

    public final SimulatedBmc bmc = new SimulatedBmc();
    private final Path folder = Project.scratch();
    private final QemuLink link;
    private final Process qemu;
    private final Watch watch;
    private int jobs;

    /** With no network, and the host's files as its own. */
    public Guest() throws IOException {
        this("ipmi-guest");
    }

    /** The node {@code vm} of that cluster, with systemd, cgroup v2 and the agent's image. */
    public static Guest joining(Cluster cluster) throws IOException {
        return new Guest("node-guest", cluster.folder.toString(), Project.path(".tools/images/agent.tar"));
    }

    private Guest(String script, String... arguments) throws IOException {
        Files.createDirectories(share());
        link = new QemuLink(folder.resolve("bmc.sock"), bmc);
        qemu = Shell.plain()
                .builder(Stream.concat(Stream.of(script, folder.toString()), Stream.of(arguments))
                        .toArray(String[]::new))
                .redirectOutput(folder.resolve("qemu.log").toFile())
                .start();
        // An emulated guest on a busy machine needs minutes for a step.
        watch = new Watch(qemu::isAlive, folder.resolve("qemu.log"), Waiting.LIMIT);
        // QEMU would outlive an interrupted run.
        Runtime.getRuntime().addShutdownHook(new Thread(qemu::destroyForcibly));
    }

    /** What the guest sees as {@link #SHARE}. */
    public Path share() {
        return folder.resolve("share");
    }

    /** Runs a Bash script as root, and returns what it printed. {@code $AGENT} is the shipped launcher. */
    public String run(String script) throws IOException {
        String job = "job" + ++jobs;
        Path draft =
                Files.writeString(share().resolve(job + ".draft"), """
                export PATH=/usr/sbin:/usr/bin:/bin HOME=/run/tmp AGENT='%s' JAVA_HOME='%s'
                # Compiling is slow under emulation, so the JVM keeps its usual threshold.
                export JAVA_OPTS='-Djna.tmpdir=/run/tmp -XX:CompileThresholdScaling=1'
                set -e
                %s
                """.formatted(Project.AGENT, Project.JDK, script));
        Files.move(draft, share().resolve(job + ".job"));
        Path status = share().resolve(job + ".status");
        await().atMost(Duration.ofMinutes(Project.length(60, 10)))
                .failFast(() -> !qemu.isAlive())
                .until(() -> Files.exists(status));
        String output = Files.readString(share().resolve(job + ".out"));
        assertThat(status).as("%s printed:%n%s", script, output).hasContent("0");
        return output;
    }

    @Override
    public void close() throws IOException {
        watch.close();
        qemu.destroyForcibly().onExit().join();
        link.close();
        Project.discard(folder);
    }
}
