package io.powermon.meter.cli;

import io.powermon.capture.Capture;
import io.powermon.capture.CaptureException;
import io.powermon.capture.CaptureWriter;
import io.powermon.capture.Recorder;
import io.powermon.capture.Replay;
import io.powermon.energy.MonotonicClock;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "capture",
        description = "Reads as `read` does, and writes what the device answered to standard output, for"
                + " `read --replay`. It holds no credential, serial number, UUID, address or host name.",
        sortOptions = false,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:it wrote a capture, with watts or without",
            "1:the device gave no answer to capture",
            "2:a wrong call, or unusable credentials"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CaptureDeviceCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private DeviceOptions device;

    @Override
    public Integer call() throws IOException {
        CommandLine line = command.commandLine();
        var recorder = new Recorder(MonotonicClock.SYSTEM);
        Map<String, String> options = new HashMap<>();
        ReadOutput read = device.record(line, recorder, options);
        if (!recorder.hasAnswer()) {
            line.getErr().println(MeterCommand.NAME + ": nothing to capture. " + read.text());
            return MeterCommand.NO_READING;
        }
        try {
            // What `read` printed names real paths, so the capture gets what its own replay prints.
            var replay = new Replay(finish(recorder, options, List.of()));
            ReadOutput replayed = DeviceOptions.of(options).replay(line, replay);
            if (!replayed.hasSameFigures(read)) {
                line.getErr()
                        .println(
                                MeterCommand.NAME + ": without the device's own names, the capture gives another result"
                                        + " than `read`. Say so when you share it");
            }
            CaptureWriter.write(finish(recorder, options, List.of(replayed.json())), line.getOut());
            return 0;
        } catch (CaptureException e) {
            throw new ParameterException(line, e.getMessage());
        }
    }

    private static Capture finish(Recorder recorder, Map<String, String> options, List<String> printed)
            throws CaptureException {
        return recorder.finish(MeterCommand.NAME, MeterCommand.version(), options, printed);
    }
}
