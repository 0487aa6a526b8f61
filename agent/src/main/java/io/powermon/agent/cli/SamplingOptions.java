package io.powermon.agent.cli;

import io.powermon.agent.sampling.Plan;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.api.Sources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** What {@code read} and {@code capture} sample, and how often. */
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields
final class SamplingOptions {
    @Option(
            names = "--interval",
            paramLabel = "SECONDS",
            description = "Time between samples, 0.001 to 3600. Default: 1")
    private double intervalSeconds = 1;

    @Option(names = "--ipmi-mode", paramLabel = "MODE", description = "${COMPLETION-CANDIDATES}. Default: Auto")
    private Sources.IpmiMode ipmiMode = Sources.IpmiMode.Auto;

    @Option(
            names = "--ipmi-sensors",
            paramLabel = "NAME",
            split = ",",
            description = "Sensors to add up, by name or number")
    private List<String> sensors = new ArrayList<>();

    @Option(names = "--rapl-mode", paramLabel = "MODE", description = "${COMPLETION-CANDIDATES}. Default: Auto")
    private Sources.RaplMode raplMode = Sources.RaplMode.Auto;

    @Option(names = "--hwmon-mode", paramLabel = "MODE", description = "${COMPLETION-CANDIDATES}. Default: Auto")
    private Sources.HwmonMode hwmonMode = Sources.HwmonMode.Auto;

    @Option(names = "--gpu-mode", paramLabel = "MODE", description = "${COMPLETION-CANDIDATES}. Default: Auto")
    private Sources.GpuMode gpuMode = Sources.GpuMode.Auto;

    @Option(
            names = "--gpu-node-reading",
            paramLabel = "KIND",
            description = "${COMPLETION-CANDIDATES}. Default: IncludesGpus")
    private Sources.NodeReading gpuNodeReading = Sources.NodeReading.IncludesGpus;

    /** All of them, so that a later change of a default leaves a capture as it was. */
    Map<String, String> byName() {
        Map<String, String> options = new TreeMap<>();
        for (OptionSpec option : CommandSpec.forAnnotatedObject(this).options()) {
            Object value = option.getValue();
            options.put(option.longestName(), value instanceof List<?> ? String.join(",", sensors) : "" + value);
        }
        options.values().remove("");
        return options;
    }

    Plan plan(CommandSpec command, SourceCatalog catalog) {
        AgentCommand.requireRange(command, "--interval", intervalSeconds, 0.001, 3600);
        AgentCommand.requireRange(command, "the number of --ipmi-sensors", sensors.size(), 0, Sources.Ipmi.MAX_SENSORS);
        if (!sensors.isEmpty() && ipmiMode != Sources.IpmiMode.Auto && ipmiMode != Sources.IpmiMode.Sensors) {
            throw new ParameterException(command.commandLine(), "--ipmi-sensors needs --ipmi-mode Auto or Sensors");
        }
        if (gpuMode == Sources.GpuMode.Disabled && gpuNodeReading == Sources.NodeReading.ExcludesGpus) {
            throw new ParameterException(
                    command.commandLine(), "--gpu-node-reading ExcludesGpus needs --gpu-mode Auto");
        }
        var sources = new Sources(
                new Sources.Ipmi(ipmiMode, sensors),
                new Sources.Rapl(raplMode),
                new Sources.Hwmon(hwmonMode),
                new Sources.Gpu(gpuMode, gpuNodeReading));
        return new Plan(
                catalog.sources(sources),
                Duration.ofNanos(Math.round(intervalSeconds * 1e9)),
                1,
                catalog.gpuSources(sources, false),
                gpuNodeReading == Sources.NodeReading.ExcludesGpus);
    }
}
