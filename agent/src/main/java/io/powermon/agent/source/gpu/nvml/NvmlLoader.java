package io.powermon.agent.source.gpu.nvml;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.Jna;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds {@code libnvidia-ml} on the host and loads it. */
public final class NvmlLoader implements NvmlLibrary.Loader {
    /** RTLD_LAZY without RTLD_GLOBAL, so that the library of a later driver does not bind to this one's symbols. */
    private static final int OPEN_FLAGS = 1;

    private static final String NAME = "libnvidia-ml.so.1";
    private static final String MULTIARCH =
            "usr/lib/" + (System.getProperty("os.arch").equals("amd64") ? "x86_64" : "aarch64") + "-linux-gnu";

    /** gpu-operator's driver container comes first. Then Debian, RHEL, GKE, Talos, Bottlerocket and NixOS. */
    private static final List<String> FOLDERS = List.of(
            "run/nvidia/driver/" + MULTIARCH,
            "run/nvidia/driver/usr/lib64",
            MULTIARCH,
            MULTIARCH + "/nvidia/current",
            "usr/lib64",
            "usr/lib",
            "home/kubernetes/bin/nvidia/lib64",
            "usr/local/lib",
            "usr/local/glibc/usr/lib",
            "usr/local/glibc/lib",
            "usr/lib/nvidia/tesla",
            "run/opengl-driver/lib");

    private final Host host;
    private final @Nullable Path override;

    /** None is ever unloaded, since that leaks a handle each time. */
    private final Map<Path, NvmlLibrary> loaded = new HashMap<>();

    private @Nullable NvmlLibrary current;

    /** {@code override} is taken as it is, with no prefix. */
    public NvmlLoader(Host host, @Nullable Path override) {
        this.host = host;
        this.override = override;
    }

    @Override
    public boolean isOverridden() {
        return override != null;
    }

    @Override
    public NvmlLibrary load() throws SourceFault {
        // Without the kernel's module, NVML would try to load it by running modprobe.
        if (override == null && !Files.isDirectory(host.resolve("sys/module/nvidia"))) {
            throw SourceFault.absent("NVIDIA's driver is not loaded");
        }
        if (current == null) {
            Path file = find();
            try {
                current = loaded.computeIfAbsent(file, NvmlLoader::open);
            } catch (UnsatisfiedLinkError e) {
                throw SourceFault.failing("cannot load " + file + ": " + e.getMessage());
            }
        }
        return current;
    }

    private static NvmlLibrary open(Path file) {
        Jna.preventSubprocess();
        var library = NativeLibrary.getInstance(file.toString(), Map.of(Library.OPTION_OPEN_FLAGS, OPEN_FLAGS));
        return (function, arguments) -> {
            try {
                return library.getFunction(function).invokeInt(arguments);
            } catch (UnsatisfiedLinkError olderDriver) {
                return NvmlLibrary.FUNCTION_NOT_FOUND;
            }
        };
    }

    @Override
    public void forget() {
        current = null;
    }

    /** The file behind the links. Its name has the version, so the dynamic linker does not take it for an older one. */
    private Path find() throws SourceFault {
        if (override != null) {
            return behindLinks(override.toAbsolutePath());
        }
        for (String folder : FOLDERS) {
            Path file = host.inRootFileSystem(folder + "/" + NAME);
            if (Files.isRegularFile(file)) {
                return file;
            }
        }
        throw SourceFault.absent(NAME + " is in none of the usual folders; install it, or set NVML_LIBRARY");
    }

    private Path behindLinks(Path file) throws SourceFault {
        Path ofInit = host.resolve("proc/1/root");
        Path real = file.startsWith(ofInit)
                ? host.inRootFileSystem(ofInit.relativize(file).toString())
                : new Host(Path.of("/")).inRootFileSystem(file.toString());
        if (!Files.isRegularFile(real)) {
            throw SourceFault.absent(file + " does not exist");
        }
        return real;
    }
}
