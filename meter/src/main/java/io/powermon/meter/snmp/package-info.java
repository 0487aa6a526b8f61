/** Reads a PDU's power by SNMP v1, v2c or v3. */
@NullMarked
package io.powermon.meter.snmp;

import org.jspecify.annotations.NullMarked;
