package io.powermon.meter.snmp;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/** What to read by SNMP. */
public sealed interface SnmpTarget {
    /** The first profile that the PDU has. */
    record Detect() implements SnmpTarget {}

    record Named(Profile profile) implements SnmpTarget {}

    /** One value, or a column whose rows are added up. */
    record Custom(OID oid, Profile profile) implements SnmpTarget {}

    static SnmpTarget of(@Nullable String profile, @Nullable String oid, double wattsPerUnit) throws MeterFault {
        if (oid != null) {
            if (profile != null) {
                throw new MeterFault(Cause.InvalidSettings, "give a profile or an OID, not both");
            }
            if (!oid.matches("\\.?1\\.3(\\.\\d{1,9}){3,62}")) {
                throw new MeterFault(
                        Cause.InvalidSettings, "the OID must be numeric, such as 1.3.6.1.4.1.318.1.1.12.1.16.0");
            }
            if (!(wattsPerUnit > 0 && wattsPerUnit <= 1e6)) {
                throw new MeterFault(
                        Cause.InvalidSettings, "the scale must be above 0, and at most 1,000,000 W a unit");
            }
            var given = new OID(oid.replaceFirst("^\\.", ""));
            return new Custom(given, Profiles.forOid(given, wattsPerUnit));
        }
        return profile == null || profile.equalsIgnoreCase("auto") ? new Detect() : new Named(Profiles.named(profile));
    }
}
