package io.powermon.agent.host.handles;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A count of one process's descriptors, from its {@code fd} folder in {@code /proc}. */
public record OpenHandles(int total, int ipmi, int msr, int nvidia) {
    private static final Pattern IPMI_DEVICE = Pattern.compile(".*/dev/ipmi(/|dev/)?\\d+( \\(deleted\\))?");
    private static final Pattern MSR_DEVICE = Pattern.compile(".*/dev/cpu/\\d+/msr( \\(deleted\\))?");
    private static final Pattern NVIDIA_DEVICE = Pattern.compile(".*/dev/nvidia[-\\w/]+( \\(deleted\\))?");

    public int devices() {
        return ipmi + msr + nvidia;
    }

    /** An NVML session opens any number of devices, so while one lasts the count from before it stands in. */
    public OpenHandles withNvidia(int handles) {
        return new OpenHandles(total - nvidia + handles, ipmi, msr, handles);
    }

    /** {@code ipmiDevices} adds to the usual paths. */
    static OpenHandles count(Path fdFolder, List<Path> ipmiDevices) throws IOException {
        int total = 0;
        int ipmi = 0;
        int msr = 0;
        int nvidia = 0;
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(fdFolder)) {
            for (Path descriptor : descriptors) {
                Path target;
                try {
                    target = Files.readSymbolicLink(descriptor);
                } catch (NoSuchFileException closedMeanwhile) {
                    continue;
                }
                total++;
                String name = target.toString();
                boolean device =
                        name.contains("/dev/"); // this runs before every read, and spares most names the patterns
                ipmi += ipmiDevices.contains(target)
                                || (device && IPMI_DEVICE.matcher(name).matches())
                        ? 1
                        : 0;
                msr += device && MSR_DEVICE.matcher(name).matches() ? 1 : 0;
                nvidia += device && NVIDIA_DEVICE.matcher(name).matches() ? 1 : 0;
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return new OpenHandles(total, ipmi, msr, nvidia);
    }
}
