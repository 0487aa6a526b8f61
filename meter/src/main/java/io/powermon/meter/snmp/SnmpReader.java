package io.powermon.meter.snmp;

import static java.util.Objects.requireNonNullElse;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.secret.Destination;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/** Reads one PDU by SNMP, and remembers between polls which profile and version it has. Callers take turns. */
public final class SnmpReader {
    public static final Duration USUAL_TIMEOUT = Duration.ofSeconds(2);

    private final SnmpTarget target;
    private final Duration timeout;
    private @Nullable Profile detected;
    private boolean version1;

    public SnmpReader(SnmpTarget target, Duration timeout) {
        this.target = target;
        this.timeout = timeout;
    }

    public Sample read(Destination device) throws MeterFault {
        try (var client = new SnmpClient(device, timeout, version1)) {
            // After a failure v2c comes first again, since v1 hides 64-bit values.
            version1 = false;
            Sample sample = read(client);
            version1 = client.usesVersion1();
            return sample;
        }
    }

    Sample read(SnmpAgent client) throws MeterFault {
        if (target instanceof SnmpTarget.Custom custom) {
            return readCustom(client, custom.profile(), custom.oid());
        }
        if (target instanceof SnmpTarget.Named named) {
            Profile profile = named.profile();
            return sample(
                    client,
                    profile,
                    column(client, profile, profile.power()),
                    "the profile " + profile.name() + " was given");
        }
        return detect(client);
    }

    private Sample readCustom(SnmpAgent client, Profile profile, OID oid) throws MeterFault {
        String single = client.get(oid);
        Map<OID, String> found = single != null ? Map.of(new OID(), single) : client.walk(oid);
        return sample(
                client,
                profile,
                Rows.of(client, profile, profile.power(), oid, found),
                "the OID was given"
                        + (profile.name().isEmpty() ? "" : ", and is read as the profile " + profile.name() + " says"));
    }

    private Sample detect(SnmpAgent client) throws MeterFault {
        MeterFault unmeasured = null;
        for (Profile profile : detected == null ? Profiles.ALL : List.of(detected)) {
            Rows power = column(client, profile, profile.power());
            if (power.count() == 1 && power.sum() == null && detected == null) {
                unmeasured = requireNonNullElse(unmeasured, power.fault()); // an older OID may have more to say
            } else if (power.count() > 0) {
                Sample sample = sample(
                        client, profile, power, "the profile " + profile.name() + " is the first that the PDU has");
                detected = profile;
                return sample;
            }
        }
        detected = null;
        throw unmeasured != null
                ? unmeasured
                : new MeterFault(
                        Cause.NotFound,
                        "it has no known profile's OID; check what the login may read, or give an OID and its scale");
    }

    private Sample sample(SnmpAgent client, Profile profile, Rows power, String choice) throws MeterFault {
        Map<String, Double> watts = power.readings();
        String source = power.describe();
        Double assumedVolts = profile.assumedVolts() == null ? null : Rows.number(client.get(profile.assumedVolts()));
        if (assumedVolts != null && assumedVolts > 0) {
            if (target instanceof SnmpTarget.Detect) {
                throw new MeterFault(
                        Cause.NoReading,
                        "it measures no power: its %.0f W is an estimate from amps; to use that, set the profile %s"
                                .formatted(power.sum(), profile.name()));
            }
            source += ", an estimate from amps";
        }
        Double wattHours = profile.energy() == null
                ? null
                : column(client, profile, profile.energy()).sum();
        return Sample.ofPdu(watts, power.count(), source, choice, wattHours == null ? null : wattHours / 1000);
    }

    private static Rows column(SnmpAgent client, Profile profile, Profile.Quantity quantity) throws MeterFault {
        return Rows.of(client, profile, quantity, quantity.column(), client.walk(quantity.column()));
    }
}
