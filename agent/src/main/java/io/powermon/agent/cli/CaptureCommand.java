package io.powermon.agent.cli;

import io.powermon.agent.sampling.Plan;
import io.powermon.capture.CaptureException;
import io.powermon.capture.CaptureWriter;
import io.powermon.capture.Recorder;
import io.powermon.energy.MonotonicClock;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "capture",
        description = "Samples as `read` does, and writes what the hardware answered to standard output, for"
                + " `read --replay`. It holds no serial number, UUID, address or host name.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:it wrote a capture, with watts or without", "2:a wrong call, or it could not write one"})
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields
final class CaptureCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions hostOptions;

    @Mixin
    private SamplingOptions sampling;

    @Option(names = "--samples", paramLabel = "N", description = "How many samples to take, up to 100. Default: 5")
    private int samples = 5;

    @Override
    public Integer call() throws InterruptedException, IOException {
        AgentCommand.requireRange(command, "--samples", samples, 1, 100);
        var recorder = new Recorder(MonotonicClock.SYSTEM);
        Plan plan = sampling.plan(command, hostOptions.recorded(command, recorder));
        List<String> printed = new ArrayList<>();
        new SampleLoop(plan, recorder, recorder::pause)
                .run(samples, sample -> printed.add(hostOptions.withUsualPaths(sample.json())) && recorder.hasRoom());

        Map<String, String> options = new HashMap<>(sampling.byName());
        options.putAll(hostOptions.byName());
        options.put("--samples", "" + printed.size());
        PrintWriter out = command.commandLine().getOut();
        try {
            CaptureWriter.write(recorder.finish(AgentCommand.NAME, AgentCommand.version(), options, printed), out);
        } catch (CaptureException e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        }
        return 0;
    }
}
