package io.powermon.agent.cli;

import io.powermon.agent.catalog.SourceCatalog;
import io.powermon.agent.linux.Host;
import io.powermon.agent.source.MonotonicClock;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Where the hardware is. */
final class HostOptions {
    @Option(names = "--host-root", paramLabel = "DIR", description = "Prefix of /sys, /proc and /dev. Default: /")
    private Path root = Path.of("/");

    @Option(
            names = "--ipmi-device",
            paramLabel = "PATH",
            description = "The OpenIPMI device, taken as it is. Default: dev/ipmi0 under the host root")
    private @Nullable Path ipmiDevice;

    Host host(CommandSpec command) {
        if (!Files.isDirectory(root)) {
            throw new ParameterException(command.commandLine(), "--host-root " + root + " is not a folder");
        }
        return new Host(root.toAbsolutePath().normalize());
    }

    SourceCatalog catalog(CommandSpec command) {
        return new SourceCatalog(host(command), ipmiDevice, MonotonicClock.SYSTEM);
    }
}
