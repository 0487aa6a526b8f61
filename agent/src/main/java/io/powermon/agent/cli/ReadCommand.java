package io.powermon.agent.cli;

import io.powermon.agent.sampling.Plan;
import io.powermon.capture.Capture;
import io.powermon.capture.CaptureException;
import io.powermon.capture.CaptureReader;
import io.powermon.capture.Replay;
import io.powermon.energy.MonotonicClock;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

@Command(
        name = "read",
        description = "Samples as the DaemonSet does, with no cluster, and prints every source's state.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:a sample had watts", "1:none had", "2:a wrong call"})
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields
final class ReadCommand implements Callable<Integer> {
    private static final List<String> FIXED_BY_A_CAPTURE =
            List.of("--host-root", "--ipmi-device", "--nvml-library", "--interval");

    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions hostOptions;

    @Mixin
    private SamplingOptions sampling;

    @Option(names = "--samples", paramLabel = "N", description = "How many samples to take. Default: 1")
    private int samples = 1;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            description = "text, or json for one line a sample. Default: text")
    private OutputFormat format = OutputFormat.text;

    @Option(
            names = "--replay",
            paramLabel = "FILE",
            description = "Read a capture in place of the hardware. Its options are the defaults")
    private @Nullable Path replayed;

    @Override
    public Integer call() throws InterruptedException {
        if (replayed != null) {
            return replay(replayed);
        }
        Plan plan = sampling.plan(command, hostOptions.catalog(command));
        return print(new SampleLoop(plan, MonotonicClock.SYSTEM, SampleLoop.Pause.SLEEP));
    }

    private int replay(Path file) throws InterruptedException {
        ParseResult given = command.commandLine().getParseResult();
        for (String option : FIXED_BY_A_CAPTURE) {
            if (given.hasMatchedOption(option)) {
                throw new ParameterException(command.commandLine(), option + " cannot be used with --replay");
            }
        }
        try {
            Capture capture = CaptureReader.read(file, AgentCommand.NAME);
            Map<String, String> options = new HashMap<>(capture.options());
            given.matchedOptions()
                    .forEach(option -> options.put(option.longestName(), String.join(",", option.stringValues())));
            ReadCommand captured = parse(options);
            samples = captured.samples;
            var replay = new Replay(capture);
            Plan plan = captured.sampling.plan(command, HostOptions.replayed(replay, options));
            int exitCode = print(new SampleLoop(plan, replay, replay::pause));
            replay.warnings().forEach(line -> command.commandLine().getErr().println(AgentCommand.NAME + ": " + line));
            return exitCode;
        } catch (CaptureException | ParameterException e) {
            throw new ParameterException(command.commandLine(), "cannot replay " + file + ": " + e.getMessage());
        }
    }

    /** Only its samples and its sampling are used, so a capture cannot point a replay at this machine's files. */
    private static ReadCommand parse(Map<String, String> options) {
        var read = new ReadCommand();
        AgentCommand.parser(read).parseArgs(Capture.arguments(options));
        return read;
    }

    private int print(SampleLoop loop) throws InterruptedException {
        AgentCommand.requireRange(command, "--samples", samples, 1, 1e9);
        PrintWriter out = command.commandLine().getOut();
        boolean anyWatts = loop.run(samples, sample -> {
            out.println(format == OutputFormat.json ? sample.json() : sample.table());
            return !out.checkError();
        });
        return anyWatts ? 0 : AgentCommand.NO_READING;
    }
}
