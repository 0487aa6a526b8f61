package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.LocalFiles;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A pod's name. It comes from the kubelet's log folders, since the agent may not list pods. */
public record PodName(String namespace, String name) {
    private static final String LOGS = "var/log/pods";
    private static final int LONGEST_NAMESPACE = 63;
    private static final int LONGEST_NAME = 253;

    /** By UID. A pod whose sandbox is not made yet has none. */
    public static Map<String, PodName> allOn(Host host) throws SourceFault {
        // The folder is mounted only with accounting or pod metrics on, so that a new budget restarts no agent.
        Path logs = Files.isDirectory(host.resolve(LOGS)) ? host.resolve(LOGS) : host.inRootFileSystem(LOGS);
        Map<String, PodName> names = new HashMap<>();
        for (Path folder : LocalFiles.listUnsorted(logs)) {
            String[] parts = Host.name(folder).split("_", -1);
            if (parts.length == 3 && fits(parts[0], LONGEST_NAMESPACE) && fits(parts[1], LONGEST_NAME)) {
                names.put(parts[2], new PodName(parts[0], parts[1]));
            }
        }
        return names;
    }

    private static boolean fits(String name, int longest) {
        return !name.isEmpty() && name.length() <= longest;
    }
}
