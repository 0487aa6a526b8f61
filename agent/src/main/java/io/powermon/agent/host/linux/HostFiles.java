package io.powermon.agent.host.linux;

import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** All that a source may ask of the host's files. A capture holds the answers, so each asks for no more than is used. */
public interface HostFiles {
    HostFiles LOCAL = new LocalFiles();
    int MAX_FILE_BYTES = 4096;

    /** For a file with one value: its first 4 KiB, without the white space around it. */
    String text(Path file) throws SourceFault;

    /** For a file that may hold more, such as a serial number: the lines of its text that match as a whole. */
    String lines(Path file, Pattern wanted) throws SourceFault;

    /** The entries whose whole name matches, sorted. A missing folder has none. */
    List<Path> list(Path folder, Pattern names) throws SourceFault;

    boolean exists(Path file);

    /** The last name in a link's target. Empty if it is no link. */
    String linkName(Path file);
}
