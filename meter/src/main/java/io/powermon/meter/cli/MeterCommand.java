package io.powermon.meter.cli;

import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Printable;
import io.powermon.meter.secret.DeviceTls;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

@Command(
        name = "powermon-meter",
        description = "Reads the power of servers and PDUs over the network, by Redfish or SNMP.",
        subcommands = {RunMeterCommand.class, ReadDeviceCommand.class},
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = MeterCommand.BuildVersion.class)
public final class MeterCommand {
    static final int NO_READING = 1;
    static final int WRONG_CALL = 2;
    static final int CRASHED = 70;

    private MeterCommand() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        DeviceTls.allowLegacyCiphersBySecret();
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        var line = new CommandLine(new MeterCommand());
        line.setCaseInsensitiveEnumValuesAllowed(true);
        line.setExpandAtFiles(false);
        line.setExitCodeExceptionMapper(failure -> CRASHED);
        return line.setParameterExceptionHandler(MeterCommand::refuse);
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
            String version = MeterCommand.class.getPackage().getImplementationVersion();
            return new String[] {"powermon-meter " + requireNonNullElse(version, "unpackaged")};
        }
    }
}
