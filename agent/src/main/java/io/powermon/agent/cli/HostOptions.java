package io.powermon.agent.cli;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.capture.HardwareTap;
import io.powermon.agent.source.catalog.Hardware;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.capture.Recorder;
import io.powermon.capture.Replay;
import io.powermon.energy.MonotonicClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Where the hardware is. */
final class HostOptions {
    private static final Path USUAL_DEVICE = Path.of("/dev/ipmi0");
    private static final Path USUAL_LIBRARY = Path.of("/usr/lib/libnvidia-ml.so.1");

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
        return new SourceCatalog(hardware(command), nvmlGuard, MonotonicClock.SYSTEM);
    }

    private Hardware hardware(CommandSpec command) {
        return Hardware.of(host(command), ipmiDevice, nvmlLibrary);
    }

    SourceCatalog recorded(CommandSpec command, Recorder recorder) {
        Hardware tapped = hardware(command).through(new HardwareTap(recorder, this::withUsualPaths));
        return new SourceCatalog(tapped, SessionGuard.NONE, recorder);
    }

    /** {@code options} include those of {@link #byName}. */
    static SourceCatalog replayed(Replay replay, Map<String, String> options) {
        Hardware usual = Hardware.of(
                new Host(Path.of("/")),
                options.containsKey("--ipmi-device") ? USUAL_DEVICE : null,
                options.containsKey("--nvml-library") ? USUAL_LIBRARY : null);
        return new SourceCatalog(usual.through(new HardwareTap(replay, text -> text)), SessionGuard.NONE, replay);
    }

    /** As a capture gives them. */
    Map<String, String> byName() {
        Map<String, String> options = new HashMap<>();
        if (ipmiDevice != null) {
            options.put("--ipmi-device", USUAL_DEVICE.toString());
        }
        if (nvmlLibrary != null) {
            options.put("--nvml-library", USUAL_LIBRARY.toString());
        }
        return options;
    }

    /** The user's own paths may hold a name, and a replay has other ones. */
    String withUsualPaths(String text) {
        String usual = ipmiDevice == null ? text : replace(text, ipmiDevice.toAbsolutePath(), USUAL_DEVICE);
        usual = nvmlLibrary == null ? usual : replace(usual, nvmlLibrary.toAbsolutePath(), USUAL_LIBRARY);
        return root.toAbsolutePath().normalize().getParent() == null
                ? usual
                : replace(usual, root.toAbsolutePath().normalize(), Path.of(""));
    }

    private static String replace(String text, Path own, Path usual) {
        return text.replaceAll("(?<![\\w./-])" + Pattern.quote(own.toString()) + "(?![\\w-])", usual.toString());
    }
}
