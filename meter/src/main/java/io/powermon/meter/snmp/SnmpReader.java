package io.powermon.meter.snmp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.secret.Destination;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.Counter64;
import org.snmp4j.smi.Integer32;
import org.snmp4j.smi.OID;
import org.snmp4j.smi.OctetString;
import org.snmp4j.smi.UnsignedInteger32;
import org.snmp4j.smi.Variable;

/** Reads one PDU by SNMP, and remembers between polls which profile and version it has. Callers take turns. */
public final class SnmpReader {
    public static final Duration USUAL_TIMEOUT = Duration.ofSeconds(2);

    /** Set only on models that measure amps alone, and multiply them by this setting. */
    private static final OID APC_ASSUMED_VOLTS = Profile.enterprise("318.1.1.12.1.15.0");

    private static final OID RARITAN_DECIMALS = Profile.enterprise("13742.6.3.3.4.1.7");
    private static final OID RARITAN_STATES = Profile.enterprise("13742.6.5.2.3.1.3");
    private static final int RARITAN_POWER = 5;
    private static final int RARITAN_ENERGY = 8;

    private final SnmpTarget target;
    private final Duration timeout;
    private @Nullable Profile detected;
    private boolean version1;

    /** The rows by their OIDs. A row with no reading is null. */
    private record Column(Map<OID, @Nullable Double> values) {
        int rows() {
            return values.size();
        }

        /** Null if any row has no reading, since the rest would be too little. */
        @Nullable
        Double sum() {
            boolean whole =
                    !values.isEmpty() && values.values().stream().allMatch(value -> value != null && value >= 0);
            return whole
                    ? values.values().stream()
                            .mapToDouble(value -> requireNonNull(value))
                            .sum()
                    : null;
        }

        String describe(OID oid) {
            return oid + (rows() > 1 ? ", the sum of " + rows() + " rows" : "");
        }
    }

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

    private Sample read(SnmpClient client) throws MeterFault {
        if (target instanceof SnmpTarget.Custom custom) {
            return readCustom(client, custom);
        }
        if (target instanceof SnmpTarget.Named named) {
            return sample(client, named.profile(), column(client, named.profile(), false), "was given");
        }
        return detect(client);
    }

    private static Sample readCustom(SnmpClient client, SnmpTarget.Custom custom) throws MeterFault {
        var oid = new OID(custom.oid());
        Variable single = client.get(oid);
        Column power = numbers(oid, single != null ? Map.of(new OID(), single) : client.walk(oid));
        return Sample.ofPdu(
                wattsByRow(power, oid, custom.wattsPerUnit()),
                power.rows(),
                power.describe(oid),
                "the OID was given",
                null);
    }

    private Sample detect(SnmpClient client) throws MeterFault {
        MeterFault unmeasured = null;
        for (Profile profile : detected == null ? List.of(Profile.values()) : List.of(detected)) {
            Column power = column(client, profile, false);
            if (profile == Profile.Apc && power.sum() == null && power.rows() == 1 && detected == null) {
                unmeasured = noReading(profile.power()); // the older OID may have more to say
            } else if (power.rows() > 0) {
                Sample sample = sample(client, profile, power, "is the first that the PDU has");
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

    private Sample sample(SnmpClient client, Profile profile, Column power, String why) throws MeterFault {
        Map<String, Double> watts = wattsByRow(power, profile.power(), profile.wattsPerUnit());
        String source = power.describe(profile.power());
        if (profile == Profile.ApcLegacy && requireNonNullElse(number(client.get(APC_ASSUMED_VOLTS)), 0.0) > 0) {
            if (target instanceof SnmpTarget.Detect) {
                throw new MeterFault(
                        Cause.NoReading,
                        "it measures no power: its %.0f W is an estimate from amps; to use that, set the profile ApcLegacy"
                                .formatted(power.sum()));
            }
            source += ", an estimate from amps";
        }
        Double energy = column(client, profile, true).sum();
        return Sample.ofPdu(
                watts,
                power.rows(),
                source,
                "the profile " + profile + " " + why,
                energy == null ? null : energy * profile.wattHoursPerUnit() / 1000);
    }

    private static Column column(SnmpClient client, Profile profile, boolean energy) throws MeterFault {
        OID oid = energy ? profile.energy() : profile.power();
        if (oid == null) {
            return new Column(Map.of());
        }
        Map<OID, Variable> rows = client.walk(oid);
        if (profile != Profile.Raritan) {
            return numbers(oid, rows);
        }
        Map<OID, @Nullable Double> values = new LinkedHashMap<>();
        for (Map.Entry<OID, Variable> row : rows.entrySet()) {
            if (row.getKey().size() == 3 && row.getKey().last() == (energy ? RARITAN_ENERGY : RARITAN_POWER)) {
                Double value = number(row.getValue());
                Double decimals = number(client.get(new OID(RARITAN_DECIMALS).append(row.getKey())));
                // An unavailable sensor has the state -1, and reads 0.
                boolean available =
                        requireNonNullElse(number(client.get(new OID(RARITAN_STATES).append(row.getKey()))), 0.0) >= 0;
                values.put(
                        new OID(oid).append(row.getKey()),
                        value != null && decimals != null && available ? value / Math.pow(10, decimals) : null);
            }
        }
        return new Column(values);
    }

    private static Column numbers(OID column, Map<OID, Variable> byIndex) {
        Map<OID, @Nullable Double> values = new LinkedHashMap<>();
        byIndex.forEach((index, value) -> values.put(new OID(column).append(index), number(value)));
        return new Column(values);
    }

    private static @Nullable Double number(@Nullable Variable value) {
        if (value instanceof Integer32 || value instanceof UnsignedInteger32 || value instanceof Counter64) {
            return (double) value.toLong();
        }
        String text = value instanceof OctetString octets ? new String(octets.getValue(), UTF_8).strip() : "";
        return text.matches("-?\\d{1,15}(\\.\\d{1,15})?") ? Double.valueOf(text) : null;
    }

    private static Map<String, Double> wattsByRow(Column power, OID oid, double wattsPerUnit) throws MeterFault {
        if (power.rows() == 0) {
            throw new MeterFault(
                    Cause.NotFound, "it has no " + oid + "; check the profile or OID, and what the login may read");
        }
        if (power.sum() == null) {
            throw noReading(oid);
        }
        Map<String, Double> watts = new LinkedHashMap<>();
        power.values.forEach((row, value) -> watts.put(row.toDottedString(), requireNonNull(value) * wattsPerUnit));
        return watts;
    }

    private static MeterFault noReading(OID oid) {
        return new MeterFault(
                Cause.NoReading,
                oid
                        + " has a value that is negative or no number; check that every unit is metered, or give one row's OID");
    }
}
