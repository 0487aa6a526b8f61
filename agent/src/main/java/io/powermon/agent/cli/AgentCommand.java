package io.powermon.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Printable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

@Command(
        name = AgentCommand.NAME,
        description = "Measures this node's power.",
        subcommands = {RunCommand.class, ReadCommand.class, CaptureCommand.class, SensorsCommand.class},
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = AgentCommand.BuildVersion.class)
public final class AgentCommand {
    static final String NAME = "powermon-agent";
    static final int NO_READING = 1;
    static final int WRONG_CALL = 2;
    static final int CRASHED = 70;

    private AgentCommand() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        // A dead thread would leave the agent half alive. The checkpoint makes a restart cheap.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                LoggerFactory.getLogger(AgentCommand.class)
                        .error("thread {} failed; exiting", thread.getName(), failure);
            } finally {
                Runtime.getRuntime().halt(CRASHED);
            }
        });
        // picocli's own writer hides a write that fails.
        System.exit(
                commandLine().setOut(new PrintWriter(System.out, true, UTF_8)).execute(args));
    }

    static CommandLine commandLine() {
        return parser(new AgentCommand())
                .setExitCodeExceptionMapper(failure -> CRASHED)
                .setParameterExceptionHandler((wrong, args) -> {
                    CommandLine command = wrong.getCommandLine();
                    command.getErr()
                            .println(Printable.of("powermon-agent: " + wrong.getMessage() + " (see `"
                                    + command.getCommandSpec().qualifiedName() + " --help`)"));
                    return WRONG_CALL;
                });
    }

    static CommandLine parser(Object command) {
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false);
    }

    static String version() {
        return requireNonNullElse(AgentCommand.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    static void requireRange(CommandSpec command, String option, double value, double min, double max) {
        if (!(value >= min && value <= max)) {
            throw new ParameterException(
                    command.commandLine(), "%s must be from %s to %s".formatted(option, plain(min), plain(max)));
        }
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    static final class BuildVersion implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"powermon-agent " + version()};
        }
    }
}
