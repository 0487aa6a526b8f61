package io.powermon.meter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Printable;
import io.powermon.meter.secret.DeviceTls;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

@Command(
        name = MeterCommand.NAME,
        description = "Reads the power of servers and PDUs over the network, by Redfish or SNMP.",
        subcommands = {RunMeterCommand.class, ReadDeviceCommand.class, CaptureDeviceCommand.class},
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = MeterCommand.BuildVersion.class)
public final class MeterCommand {
    static final String NAME = "powermon-meter";
    static final int NO_READING = 1;
    static final int WRONG_CALL = 2;
    static final int CRASHED = 70;

    private MeterCommand() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        DeviceTls.allowLegacyCiphersBySecret();
        // picocli's own writer hides a write that fails.
        System.exit(
                commandLine().setOut(new PrintWriter(System.out, true, UTF_8)).execute(args));
    }

    static CommandLine commandLine() {
        return parser(new MeterCommand())
                .setExitCodeExceptionMapper(failure -> CRASHED)
                .setParameterExceptionHandler(MeterCommand::refuse);
    }

    static CommandLine parser(Object command) {
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false);
    }

    static String version() {
        return requireNonNullElse(MeterCommand.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    private static int refuse(ParameterException wrong, String[] args) {
        CommandLine command = wrong.getCommandLine();
        command.getErr()
                .println(Printable.of("powermon-meter: %s (see `%s --help`)"
                        .formatted(wrong.getMessage(), command.getCommandSpec().qualifiedName())));
        return WRONG_CALL;
    }

    static final class BuildVersion implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {NAME + " " + version()};
        }
    }
}
