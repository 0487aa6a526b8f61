package io.powermon.meter.snmp;

import static java.util.Objects.requireNonNull;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/**
 * The rows that count, by a profile's rules.
 *
 * @param oid a column, a part of one, or one value
 * @param values watts or watt-hours by each row's OID, and null for a row with no reading
 */
record Rows(OID oid, Map<String, @Nullable Double> values) {
    /** @param found what the PDU has at or below {@code oid}, by the rest of each value's OID */
    static Rows of(SnmpAgent client, Profile profile, Profile.Quantity quantity, OID oid, Map<OID, String> found)
            throws MeterFault {
        Map<String, @Nullable Double> values = new LinkedHashMap<>();
        for (Map.Entry<OID, String> entry : found.entrySet()) {
            OID row = new OID(oid).append(entry.getKey());
            if (quantity.sensor() != null && row.last() != quantity.sensor()) {
                continue;
            }
            OID index = row.subOID(quantity.column().size());
            // One row that a user names is no sum, and may well be a bank.
            Profile.Skip skip = row.equals(oid) ? null : profile.skip();
            if (skip != null) {
                String kind = cell(client, skip.column(), index);
                if (kind != null && skip.matches().matcher(kind).matches()) {
                    continue;
                }
                if (kind == null && !skip.optional()) {
                    throw new MeterFault(
                            Cause.NotFound,
                            "it has no " + skip.column()
                                    + ", which says which rows add up; let the login read it, or give one row's OID");
                }
            }
            Double value = number(entry.getValue());
            values.put(
                    row.toDottedString(),
                    value == null || value < 0 ? null : reading(client, profile, index, value * quantity.scale()));
        }
        return new Rows(oid, values);
    }

    private static @Nullable Double reading(SnmpAgent client, Profile profile, OID index, double value)
            throws MeterFault {
        Double state = profile.state() == null ? null : number(cell(client, profile.state(), index));
        if (state != null && state < 0) {
            return null;
        }
        if (profile.decimals() == null) {
            return value;
        }
        Double decimals = number(cell(client, profile.decimals(), index));
        return decimals == null ? null : value / Math.pow(10, decimals);
    }

    private static @Nullable String cell(SnmpAgent client, OID column, OID index) throws MeterFault {
        return client.get(new OID(column).append(index));
    }

    static @Nullable Double number(@Nullable String text) {
        return text != null && text.matches("-?\\d{1,15}(\\.\\d{1,15})?") ? Double.valueOf(text) : null;
    }

    int count() {
        return values.size();
    }

    /** Null if any row has no reading, since the rest would be too little. */
    @Nullable
    Double sum() {
        return values.isEmpty() || values.containsValue(null)
                ? null
                : values.values().stream()
                        .mapToDouble(value -> requireNonNull(value))
                        .sum();
    }

    /** Throws unless there are rows, and each has a reading. */
    Map<String, Double> readings() throws MeterFault {
        if (sum() == null) {
            throw fault();
        }
        Map<String, Double> readings = new LinkedHashMap<>();
        values.forEach((row, value) -> readings.put(row, requireNonNull(value)));
        return readings;
    }

    /** Why there is no sum. */
    MeterFault fault() {
        return values.isEmpty()
                ? new MeterFault(
                        Cause.NotFound,
                        "it has no power at " + oid + "; check the profile or OID, and what the login may read")
                : new MeterFault(
                        Cause.NoReading,
                        oid
                                + " has a value that is negative or no number; check that every unit is metered, or give one row's OID");
    }

    String describe() {
        return oid + (count() > 1 ? ", the sum of " + count() + " rows" : "");
    }
}
