package io.powermon.meter.cli;

import io.powermon.capture.Capture;
import io.powermon.capture.CaptureException;
import io.powermon.capture.CaptureReader;
import io.powermon.capture.Replay;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "read",
        description = "Reads one address once, with no cluster, and says which resource it chose and why.",
        sortOptions = false,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:it had watts", "1:it had none", "2:a wrong call, or unusable credentials"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReadDeviceCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private DeviceOptions device;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "text or json. Default: text")
    private TextOrJson format;

    @Option(
            names = "--replay",
            paramLabel = "FILE",
            description = "Read a capture in place of a device. Its options are the defaults")
    private @Nullable Path replayed;

    @Override
    public Integer call() {
        CommandLine line = command.commandLine();
        ReadOutput output = replayed == null ? device.read(line) : replay(line, replayed);
        line.getOut().println(format == TextOrJson.json ? output.json() : output.text());
        return output.hasWatts() ? 0 : MeterCommand.NO_READING;
    }

    private ReadOutput replay(CommandLine line, Path file) {
        try {
            Capture capture = CaptureReader.read(file, MeterCommand.NAME);
            Map<String, String> options = new HashMap<>(capture.options());
            for (OptionSpec given : line.getParseResult().matchedOptions()) {
                if (List.of("--redfish", "--snmp", "--credentials", "--session").contains(given.longestName())) {
                    throw new ParameterException(line, given.longestName() + " cannot be used with --replay");
                }
                options.put(given.longestName(), given.stringValues().get(0));
            }
            options.keySet().removeAll(List.of("--replay", "--output"));
            var replay = new Replay(capture);
            ReadOutput output = DeviceOptions.of(options).replay(line, replay);
            replay.warnings().forEach(warning -> line.getErr().println(MeterCommand.NAME + ": " + warning));
            return output;
        } catch (CaptureException | ParameterException e) {
            throw new ParameterException(line, "cannot replay " + file + ": " + e.getMessage());
        }
    }
}
