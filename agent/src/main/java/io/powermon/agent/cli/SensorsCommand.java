package io.powermon.agent.cli;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.sdr.Repository;
import io.powermon.agent.source.ipmi.sdr.RepositoryWalk;
import io.powermon.agent.source.ipmi.sdr.Sensor;
import io.powermon.agent.source.ipmi.sdr.SensorChoice;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "sensors",
        description =
                "Lists the BMC's power sensors, with their readings, and marks those that the agent would add up.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:there are power sensors", "1:there are none, or the BMC cannot be read", "2:a wrong call"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class SensorsCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions hostOptions;

    @Override
    public Integer call() {
        PrintWriter err = command.commandLine().getErr();
        try (Bmc.Session session = hostOptions.catalog(command).bmc().open()) {
            Repository repository = RepositoryWalk.of(session, MonotonicClock.SYSTEM);
            List<Sensor> chosen = List.of();
            try {
                chosen = SensorChoice.of(repository, List.of(), session);
            } catch (SourceFault fault) {
                err.println("powermon-agent: " + fault.reason());
            }
            var table = new Table("NAME", "NUMBER", "OWNER", "LUN", "CHOSEN", "WATTS");
            for (Sensor sensor : repository.sensors()) {
                table.add(
                        sensor.name(),
                        "0x%02x".formatted(sensor.number()),
                        "0x%02x".formatted(sensor.owner().controller()),
                        "" + sensor.owner().lun(),
                        chosen.contains(sensor) ? "yes" : "no",
                        reading(sensor, session));
            }
            command.commandLine().getOut().append(table.toString()).flush();
            return repository.sensors().isEmpty() ? AgentCommand.NO_READING : 0;
        } catch (SourceFault fault) {
            err.println("powermon-agent: " + fault.reason());
            return AgentCommand.NO_READING;
        }
    }

    private static String reading(Sensor sensor, Bmc.Session session) {
        try {
            return Table.watts(sensor.read(session).watts());
        } catch (SourceFault fault) {
            return "- (" + fault.reason() + ")";
        }
    }
}
