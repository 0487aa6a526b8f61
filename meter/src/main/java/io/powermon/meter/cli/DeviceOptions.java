package io.powermon.meter.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.capture.Capture;
import io.powermon.capture.Recorder;
import io.powermon.capture.Replay;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.device.SystemIdentity;
import io.powermon.meter.poll.Devices;
import io.powermon.meter.poll.Probe;
import io.powermon.meter.redfish.RedfishCapture;
import io.powermon.meter.redfish.RedfishTarget;
import io.powermon.meter.secret.Credentials;
import io.powermon.meter.snmp.SnmpCapture;
import io.powermon.meter.snmp.SnmpTarget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Which device {@code read} and {@code capture} read, and how. */
final class DeviceOptions {
    /** Stands for the address in a capture. */
    private static final String ANY_ADDRESS = "device";

    @Option(
            names = "--redfish",
            paramLabel = "HOST[:PORT]",
            description = "A BMC, a PDU or a power shelf. Default port: 443")
    private @Nullable String redfish;

    @Option(names = "--snmp", paramLabel = "HOST[:PORT]", description = "A PDU. Default port: 161")
    private @Nullable String snmp;

    @Option(
            names = "--credentials",
            paramLabel = "DIR",
            description = "A folder with a file for each key of the Secret")
    private @Nullable Path credentials;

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

    /** From a capture's options. */
    static DeviceOptions of(Map<String, String> byName) {
        var options = new DeviceOptions();
        MeterCommand.parser(options).parseArgs(Capture.arguments(byName));
        return options;
    }

    ReadOutput read(CommandLine line) {
        return outcome(
                line,
                () -> poll(
                        line,
                        redfish != null
                                ? new Devices().redfish(redfish, redfishTarget(line))
                                : new Devices().snmp(requireNonNull(snmp), snmpTarget(line))));
    }

    /** Puts the options that a replay needs into {@code byName}. */
    ReadOutput record(CommandLine line, Recorder recorder, Map<String, String> byName) {
        return outcome(line, () -> {
            if (redfish != null) {
                var capture = new RedfishCapture(redfishTarget(line));
                byName.put("--redfish", ANY_ADDRESS);
                byName.compute(
                        "--path", (name, none) -> capture.redactedTarget().path());
                byName.compute(
                        "--uuid", (name, none) -> capture.redactedTarget().uuid());
                return poll(
                        line,
                        new Devices()
                                .redfish(
                                        redfish, (device, login, mayBeOff) -> capture.record(device, login, recorder)));
            }
            SnmpTarget target = snmpTarget(line);
            byName.put("--snmp", ANY_ADDRESS);
            byName.compute("--profile", (name, none) -> profile);
            byName.compute("--oid", (name, none) -> oid);
            byName.compute("--scale", (name, none) -> scale == null ? null : scale.toString());
            return poll(
                    line,
                    new Devices()
                            .snmp(
                                    requireNonNull(snmp),
                                    (device, login, mayBeOff) -> SnmpCapture.record(target, device, recorder)));
        });
    }

    ReadOutput replay(CommandLine line, Replay replay) {
        return outcome(
                line,
                () -> redfish != null
                        ? new RedfishCapture(redfishTarget(line)).replay(replay)
                        : SnmpCapture.replay(snmpTarget(line), replay));
    }

    private ReadOutput outcome(CommandLine line, MeterFault.Read<Sample> poll) {
        require(line, (redfish == null) != (snmp == null), "give either --redfish or --snmp");
        try {
            return ReadOutput.of(poll.get());
        } catch (MeterFault e) {
            require(
                    line,
                    !Set.of(Cause.InvalidAddress, Cause.InvalidSettings, Cause.InvalidSecret)
                            .contains(e.cause()),
                    e.reason());
            return ReadOutput.of(e);
        }
    }

    private Sample poll(CommandLine line, Probe probe) throws MeterFault {
        require(line, credentials != null, "give --credentials");
        Path folder = requireNonNull(credentials);
        require(line, Files.isDirectory(folder), "--credentials must be a folder, and " + folder + " is none");
        if (session) {
            // Ctrl-C must not leave a session open.
            Runtime.getRuntime().addShutdownHook(new Thread(probe::logOut));
        }
        try (probe) {
            return probe.read(Credentials.read(folder), true);
        }
    }

    private RedfishTarget redfishTarget(CommandLine line) {
        require(line, profile == null && oid == null && scale == null, "--profile, --oid and --scale need --snmp");
        require(line, uuid == null || SystemIdentity.comparable(uuid) != null, "--uuid is no system's UUID");
        RedfishTarget.Kind kind = uuid == null ? RedfishTarget.Kind.EITHER : RedfishTarget.Kind.SERVER;
        return new RedfishTarget(kind, path, uuid, session);
    }

    private SnmpTarget snmpTarget(CommandLine line) throws MeterFault {
        require(line, uuid == null && path == null && !session, "--uuid, --path and --session need --redfish");
        require(line, scale == null || oid != null, "--scale needs --oid");
        return SnmpTarget.of(profile, oid, requireNonNullElse(scale, 1.0));
    }

    private static void require(CommandLine line, boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(line, message);
        }
    }
}
