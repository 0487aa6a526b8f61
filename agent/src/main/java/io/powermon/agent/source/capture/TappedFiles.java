package io.powermon.agent.source.capture;

import static java.util.stream.Collectors.joining;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostFiles;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

record TappedFiles(HardwareTap tap, HostFiles files) implements HostFiles {
    /** As many as Linux has CPUs. */
    private static final int MAX_ENTRIES = 8192;

    @Override
    public String text(Path file) throws SourceFault {
        return tap.ask("read " + file, () -> files.text(file), TappedFiles::bounded);
    }

    @Override
    public String lines(Path file, Pattern wanted) throws SourceFault {
        return tap.ask("read " + file + " for " + wanted, () -> files.lines(file, wanted), TappedFiles::bounded);
    }

    @Override
    public List<Path> list(Path folder, Pattern names) throws SourceFault {
        return tap.ask(
                "list " + folder + " for " + names,
                () -> files.list(folder, names).stream().map(Host::name).collect(joining("\n")),
                text -> text.lines()
                        .limit(MAX_ENTRIES)
                        .filter(names.asMatchPredicate())
                        .map(folder::resolve)
                        .toList());
    }

    @Override
    public boolean exists(Path file) {
        try {
            return tap.ask("find " + file, () -> String.valueOf(files.exists(file)), Boolean::parseBoolean);
        } catch (SourceFault unanswered) {
            return false;
        }
    }

    @Override
    public String linkName(Path file) {
        try {
            return tap.ask("follow " + file, () -> files.linkName(file), TappedFiles::bounded);
        } catch (SourceFault unanswered) {
            return "";
        }
    }

    private static String bounded(String text) {
        return text.substring(0, Math.min(text.length(), MAX_FILE_BYTES));
    }
}
