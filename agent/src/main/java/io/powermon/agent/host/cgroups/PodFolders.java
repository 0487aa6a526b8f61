package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.LocalFiles;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the pods' cgroups. Matching their names costs more than listing them, so each name is matched once. */
final class PodFolders {
    private static final Pattern QOS_CLASS = Pattern.compile("(.*-)?(burstable|besteffort)(\\.slice)?");
    private static final Pattern POD = Pattern.compile("(?:.*-)?pod(\\p{XDigit}[-_\\p{XDigit}]{31,35})(?:\\.slice)?");

    private Map<Path, Child> lastEntries = Map.of();

    private record Child(@Nullable String podUid, boolean isQosClass) {
        static Child named(String name) {
            return new Child(
                    POD.matcher(name).matches() ? PodFolders.podUid(name) : null,
                    QOS_CLASS.matcher(name).matches());
        }
    }

    static String podUid(String cgroupName) {
        return POD.matcher(cgroupName).replaceFirst("$1").replace('_', '-');
    }

    /** By UID. */
    Map<String, Path> below(Path allPods) throws SourceFault {
        Map<Path, Child> entries = list(allPods);
        for (Path qosClass : entries.entrySet().stream()
                .filter(entry -> entry.getValue().isQosClass)
                .map(Map.Entry::getKey)
                .toList()) {
            entries.putAll(list(qosClass));
        }
        lastEntries = entries;
        Map<String, Path> folders = new HashMap<>();
        entries.forEach((folder, entry) -> {
            if (entry.podUid != null) {
                folders.put(entry.podUid, folder);
            }
        });
        return folders;
    }

    private Map<Path, Child> list(Path folder) throws SourceFault {
        Map<Path, Child> entries = new HashMap<>();
        for (Path path : LocalFiles.listUnsorted(folder)) {
            Child known = lastEntries.get(path);
            entries.put(path, known != null ? known : Child.named(Host.name(path)));
        }
        return entries;
    }
}
