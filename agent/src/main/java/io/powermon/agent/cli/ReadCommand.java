package io.powermon.agent.cli;

import io.powermon.agent.sampling.Meter;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Plan;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.api.Sources;
import io.powermon.energy.MonotonicClock;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "read",
        description = "Samples as the DaemonSet does, with no cluster, and prints every source's state.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:a sample had watts", "1:none had", "2:a wrong call"})
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields
final class ReadCommand implements Callable<Integer> {
    /** Long enough for a walk of the SDR repository. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(4);

    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(1);

    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions hostOptions;

    @Option(names = "--samples", paramLabel = "N", description = "How many samples to take. Default: 1")
    private int samples = 1;

    @Option(
            names = "--interval",
            paramLabel = "SECONDS",
            description = "Time between samples, 0.001 to 3600. Default: 1")
    private double intervalSeconds = 1;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "text, or json for one line a sample. Default: text")
    private OutputFormat format = OutputFormat.text;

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

    @Override
    public Integer call() throws InterruptedException {
        Plan plan = plan();
        Meter meter = new Meter(MeterState.zero(System.nanoTime()), MonotonicClock.SYSTEM);
        PrintWriter out = command.commandLine().getOut();
        Duration warmUp = Collections.min(List.of(plan.interval(), LONGEST_WARM_UP));
        if (meter.primeCounters(plan, LONGEST_WAIT)) {
            TimeUnit.NANOSECONDS.sleep(warmUp.toNanos());
        }
        long giveUpNanos = System.nanoTime() + LONGEST_WAIT.toNanos();
        boolean anyWatts = false;
        for (int taken = 1; taken <= samples && !out.checkError(); taken++) {
            Snapshot snapshot = meter.sample(plan, LONGEST_WAIT);
            if (samples == 1 && snapshot.hasStartingSource()) {
                TimeUnit.NANOSECONDS.sleep(LONGEST_WARM_UP.toNanos()); // the BMC's counter needs two reads as well
                snapshot = meter.sample(plan, LONGEST_WAIT);
            }
            while (taken == 1 && meter.awaitsSecondOpinion() && System.nanoTime() - giveUpNanos < 0) {
                TimeUnit.NANOSECONDS.sleep(warmUp.toNanos());
                snapshot = meter.sample(plan, LONGEST_WAIT);
            }
            long sampledNanos = System.nanoTime();
            var output = new SampleOutput(snapshot);
            out.println(format == OutputFormat.json ? output.json() : output.table());
            out.flush();
            anyWatts |= output.hasWatts();
            if (taken < samples) {
                TimeUnit.NANOSECONDS.sleep(sampledNanos + plan.interval().toNanos() - System.nanoTime());
            }
        }
        return anyWatts ? 0 : AgentCommand.NO_READING;
    }

    private Plan plan() {
        AgentCommand.requireRange(command, "--samples", samples, 1, 1e9);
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
        SourceCatalog catalog = hostOptions.catalog(command);
        return new Plan(
                catalog.sources(sources),
                Duration.ofNanos(Math.round(intervalSeconds * 1e9)),
                1,
                catalog.gpuSources(sources, false),
                gpuNodeReading == Sources.NodeReading.ExcludesGpus);
    }
}
