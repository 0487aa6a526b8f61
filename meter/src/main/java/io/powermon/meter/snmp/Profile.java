package io.powermon.meter.snmp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/**
 * Where a family of PDUs keeps its input power and energy: an entry of {@code profiles.yaml}. All its columns have the
 * same index.
 *
 * @param decimals the column of each row's decimal places
 * @param state a column that is negative where a row has no reading
 * @param assumedVolts a value that is positive if the power is only an estimate from amps
 */
record Profile(
        @JsonProperty(required = true) String name,
        @JsonProperty(required = true) Quantity power,
        @Nullable Quantity energy,
        @Nullable OID decimals,
        @Nullable OID state,
        @Nullable Skip skip,
        @Nullable OID assumedVolts) {

    /**
     * @param scale watts or watt-hours for each unit
     * @param sensor the last number of a row's index, where the column holds several kinds of sensor
     */
    record Quantity(
            @JsonProperty(required = true) OID column,
            Double scale,
            @Nullable Integer sensor) {
        Quantity {
            scale = requireNonNullElse(scale, 1.0);
        }
    }

    /**
     * The rows that are no part of the sum, by their value in another column.
     *
     * @param optional a row that lacks that value counts, and otherwise has no reading
     */
    record Skip(
            @JsonProperty(required = true) OID column,
            @JsonProperty(required = true) Pattern matches,
            boolean optional) {}

    /** The entry of the table that has the power column. */
    OID table() {
        return power.column.trim();
    }

    /** Returns the rules for an OID in this profile's table. A scale other than 1 replaces the profile's unit. */
    Profile forOid(OID oid, double scale) throws MeterFault {
        OID column = oid.subOID(0, power.column.size());
        boolean isPower = column.equals(power.column);
        if (!isPower && energy != null && column.equals(energy.column)) {
            throw new MeterFault(Cause.InvalidSettings, "the OID holds energy, and not power; use the profile " + name);
        }
        if (column.equals(state) || (skip != null && column.equals(skip.column))) {
            throw new MeterFault(Cause.InvalidSettings, "the OID holds no power; use the profile " + name);
        }
        var quantity = new Quantity(column, isPower && scale == 1 ? power.scale : scale, power.sensor);
        return new Profile(
                name, quantity, null, scale == 1 ? decimals : null, state, skip, isPower ? assumedVolts : null);
    }
}
