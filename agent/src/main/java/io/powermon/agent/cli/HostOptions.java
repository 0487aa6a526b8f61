package io.powermon.agent.cli;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.energy.MonotonicClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Where the hardware is. */
final class HostOptions {
    @Option(
            names = "--host-root",
            paramLabel = "DIR",
            description = "Prefix of /sys, /proc and /dev. Default: /host in the agent's pod, and else /")
    private Path root = defaultRoot(Path.of("/"));

    @Option(
            names = "--ipmi-device",
            paramLabel = "PATH",
            description = "The OpenIPMI device, taken as it is. Default: dev/ipmi0 under the host root")
    private @Nullable Path ipmiDevice;

    @Option(
            names = "--nvml-library",
            paramLabel = "PATH",
            defaultValue = "${env:NVML_LIBRARY}",
            description = "NVIDIA's libnvidia-ml, taken as it is. Default: $$NVML_LIBRARY, or else the host's")
    private @Nullable Path nvmlLibrary;

    /** The DaemonSet mounts the host's folders under /host. */
    static Path defaultRoot(Path ownRoot) {
        Path mounts = ownRoot.resolve("host");
        return Stream.of("sys/class", "proc/stat", "dev").map(mounts::resolve).allMatch(Files::exists)
                ? mounts
                : ownRoot;
    }

    Host host(CommandSpec command) {
        if (!Files.isDirectory(root)) {
            throw new ParameterException(command.commandLine(), "--host-root " + root + " is not a folder");
        }
        return new Host(root.toAbsolutePath().normalize());
    }

    SourceCatalog catalog(CommandSpec command) {
        return catalog(command, SessionGuard.NONE);
    }

    SourceCatalog catalog(CommandSpec command, SessionGuard nvmlGuard) {
        return new SourceCatalog(host(command), ipmiDevice, nvmlLibrary, nvmlGuard, MonotonicClock.SYSTEM);
    }
}
