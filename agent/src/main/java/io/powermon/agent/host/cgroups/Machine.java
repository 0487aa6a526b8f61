package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.PciGpu;
import java.util.regex.Pattern;

/** The node's number of CPUs, and whether it has GPUs outside its processor. */
public record Machine(int cpus, boolean gpus) {
    private static final Pattern CPU = Pattern.compile("cpu\\d+");

    public static Machine of(Host host) {
        int cpus =
                host.optionalList(host.resolve("sys/devices/system/cpu"), CPU).size();
        return new Machine(
                cpus > 0 ? cpus : Runtime.getRuntime().availableProcessors(),
                PciGpu.allOn(host).stream().anyMatch(gpu -> !gpu.isApu()));
    }
}
