package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** A pod's name. It comes from the kubelet's log folders, since the agent may not list pods. */
public record PodName(String namespace, String name) {
    private static final String LOGS = "var/log/pods";
    private static final Pattern FOLDER = Pattern.compile("([^_]{1,63})_([^_]{1,253})_([^_]+)");

    /** By UID. A pod whose sandbox is not made yet has none. */
    public static Map<String, PodName> allOn(Host host) throws SourceFault {
        // The folder is mounted only with accounting on.
        Path logs = Files.isDirectory(host.resolve(LOGS)) ? host.resolve(LOGS) : host.inRootFileSystem(LOGS);
        Map<String, PodName> names = new HashMap<>();
        for (Path folder : Host.list(logs, FOLDER)) {
            String[] parts = Host.name(folder).split("_", -1);
            names.put(parts[2], new PodName(parts[0], parts[1]));
        }
        return names;
    }
}
