package io.powermon.agent.host.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The files of the machine that this runs on. */
public final class LocalFiles implements HostFiles {
    LocalFiles() {}

    @Override
    public String text(Path file) throws SourceFault {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_FILE_BYTES), ISO_8859_1).strip();
        } catch (IOException e) {
            throw fault(file, e);
        }
    }

    @Override
    public String lines(Path file, Pattern wanted) throws SourceFault {
        return text(file).lines().filter(wanted.asMatchPredicate()).collect(joining("\n"));
    }

    @Override
    public List<Path> list(Path folder, Pattern names) throws SourceFault {
        return entries(folder, entry -> names.matcher(Host.name(entry)).matches()).stream()
                .sorted()
                .toList();
    }

    public static List<Path> listUnsorted(Path folder) throws SourceFault {
        return entries(folder, entry -> true);
    }

    private static List<Path> entries(Path folder, DirectoryStream.Filter<Path> filter) throws SourceFault {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, filter)) {
            stream.forEach(entries::add);
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        } catch (IOException e) {
            throw fault(folder, e);
        }
        return entries;
    }

    @Override
    public boolean exists(Path file) {
        return Files.exists(file);
    }

    @Override
    public String linkName(Path file) {
        try {
            return Host.name(Files.readSymbolicLink(file));
        } catch (IOException noLink) {
            return "";
        }
    }

    static SourceFault fault(Path file, IOException e) {
        if (e instanceof AccessDeniedException) {
            return new SourceFault(
                    SourceState.Denied, "permission denied on " + file + "; run as root, in a privileged container");
        }
        if (e instanceof NoSuchFileException) {
            return SourceFault.absent(file + " does not exist");
        }
        return SourceFault.failing("cannot read " + file + ": " + e.getMessage());
    }
}
