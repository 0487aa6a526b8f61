package io.powermon.agent.host.linux;

import io.powermon.energy.Printable;
import io.powermon.energy.reading.SourceFault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The host's {@code /sys}, {@code /proc} and {@code /dev}, wherever they are mounted. */
public record Host(Path root, HostFiles files) {
    private static final int MAX_LINKS = 40;

    public Host(Path root) {
        this(root, HostFiles.LOCAL);
    }

    public Path resolve(String relative) {
        return root.resolve(relative);
    }

    /**
     * Any file of the host, such as {@code usr/lib64}. A pod has no mount of those, and reaches them through the root of
     * the host's first process. The kernel would follow an absolute link into the pod's own files, so links are followed
     * here. The result need not exist.
     */
    public Path inRootFileSystem(String relative) throws SourceFault {
        Path ofInit = resolve("proc/1/root");
        Path top = root.getParent() != null && Files.isDirectory(ofInit) ? ofInit : root;
        Path inside = Path.of("/");
        Path rest = Path.of(relative);
        for (int links = 0; links < MAX_LINKS; links++) {
            Path link = null;
            int names = 0;
            while (link == null && names < rest.getNameCount()) {
                inside = inside.resolve(rest.getName(names++)).normalize();
                link = linkTarget(top.resolve("." + inside));
            }
            if (link == null) {
                return top.resolve("." + inside).normalize();
            }
            inside = link.isAbsolute() ? Path.of("/") : inside.resolveSibling("");
            rest = names == rest.getNameCount() ? link : link.resolve(rest.subpath(names, rest.getNameCount()));
        }
        throw SourceFault.failing("/" + relative + " is a loop of links");
    }

    private static @Nullable Path linkTarget(Path file) throws SourceFault {
        try {
            return Files.isSymbolicLink(file) ? Files.readSymbolicLink(file) : null;
        } catch (IOException e) {
            throw LocalFiles.fault(file, e);
        }
    }

    public String text(Path file) throws SourceFault {
        return files.text(file);
    }

    public long number(Path file) throws SourceFault {
        String text = text(file);
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw SourceFault.failing("%s holds \"%s\", not a number".formatted(file, Printable.of(text, 20)));
        }
    }

    public Optional<String> optionalText(Path file) {
        try {
            return Optional.of(text(file));
        } catch (SourceFault e) {
            return Optional.empty();
        }
    }

    public Optional<Long> optionalNumber(Path file) {
        try {
            return Optional.of(number(file));
        } catch (SourceFault e) {
            return Optional.empty();
        }
    }

    /** Empty if the file cannot be read. */
    public String lines(Path file, Pattern wanted) {
        try {
            return files.lines(file, wanted);
        } catch (SourceFault e) {
            return "";
        }
    }

    public boolean exists(Path file) {
        return files.exists(file);
    }

    public List<Path> list(Path folder, Pattern names) throws SourceFault {
        return files.list(folder, names);
    }

    public List<Path> optionalList(Path folder, Pattern names) {
        try {
            return list(folder, names);
        } catch (SourceFault e) {
            return List.of();
        }
    }

    public static String name(Path path) {
        return String.valueOf(path.getFileName());
    }

    public Optional<String> bootId() {
        return optionalText(resolve("proc/sys/kernel/random/boot_id"));
    }
}
