package io.powermon.meter.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.device.SystemIdentity;
import io.powermon.meter.poll.Devices;
import io.powermon.meter.poll.Probe;
import io.powermon.meter.redfish.RedfishTarget;
import io.powermon.meter.secret.Credentials;
import io.powermon.meter.snmp.SnmpTarget;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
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

    @Option(
            names = "--redfish",
            paramLabel = "HOST[:PORT]",
            description = "A BMC, a PDU or a power shelf. Default port: 443")
    private @Nullable String redfish;

    @Option(names = "--snmp", paramLabel = "HOST[:PORT]", description = "A PDU. Default port: 161")
    private @Nullable String snmp;

    @Option(
            names = "--credentials",
            required = true,
            paramLabel = "DIR",
            description = "A folder with a file for each key of the Secret")
    private Path credentials;

    @Option(
            names = "--output",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "text or json. Default: text")
    private TextOrJson format;

    @Option(
            names = "--uuid",
            paramLabel = "UUID",
            description = "Redfish: the Node's systemUUID, which the system must have")
    private @Nullable String uuid;

    @Option(
            names = "--path",
            paramLabel = "PATH",
            description = "Redfish: a system, a chassis, a PDU, or the resource with the reading")
    private @Nullable String path;

    @Option(names = "--session", description = "Redfish: log in with a session, where Basic is off")
    private boolean session;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            description = "SNMP: the PDU's family, such as Apc or Raritan. Default: the first that the PDU has")
    private @Nullable String profile;

    @Option(names = "--oid", paramLabel = "OID", description = "SNMP: a value, or a column to add up")
    private @Nullable String oid;

    @Option(
            names = "--scale",
            paramLabel = "WATTS",
            description = "SNMP: watts for each unit of --oid. Default: 1, or a known column's own")
    private @Nullable Double scale;

    @Override
    public Integer call() {
        ReadOutput output;
        try (Probe probe = probe()) {
            output = ReadOutput.of(read(probe));
        } catch (MeterFault e) {
            require(
                    !Set.of(Cause.InvalidAddress, Cause.InvalidSettings, Cause.InvalidSecret)
                            .contains(e.cause()),
                    e.reason());
            output = ReadOutput.of(e);
        }
        PrintWriter out = command.commandLine().getOut();
        out.println(format == TextOrJson.json ? output.json() : output.text());
        out.flush();
        return output.hasWatts() ? 0 : MeterCommand.NO_READING;
    }

    /** Ctrl-C must not leave a session open. */
    private Sample read(Probe probe) throws MeterFault {
        var logOut = new Thread(probe::logOut);
        if (session) {
            Runtime.getRuntime().addShutdownHook(logOut);
        }
        return probe.read(Credentials.read(credentials), true);
    }

    private Probe probe() throws MeterFault {
        require((redfish == null) != (snmp == null), "give either --redfish or --snmp");
        require(Files.isDirectory(credentials), "--credentials must be a folder, and " + credentials + " is none");
        if (redfish != null) {
            require(profile == null && oid == null && scale == null, "--profile, --oid and --scale need --snmp");
            require(uuid == null || SystemIdentity.comparable(uuid) != null, "--uuid is no system's UUID");
            RedfishTarget.Kind kind = uuid == null ? RedfishTarget.Kind.EITHER : RedfishTarget.Kind.SERVER;
            return new Devices().redfish(redfish, new RedfishTarget(kind, path, uuid, session));
        }
        require(uuid == null && path == null && !session, "--uuid, --path and --session need --redfish");
        require(scale == null || oid != null, "--scale needs --oid");
        return new Devices().snmp(requireNonNull(snmp), SnmpTarget.of(profile, oid, requireNonNullElse(scale, 1.0)));
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }
}
