package io.powermon.meter.snmp;

import io.powermon.meter.device.MeterFault;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/** A PDU's values, as text. One that is neither a number nor a string is empty. */
interface SnmpAgent {
    /** Returns null if there is no such object. */
    @Nullable
    String get(OID oid) throws MeterFault;

    /** Returns a column's values by their index. */
    Map<OID, String> walk(OID column) throws MeterFault;
}
