package io.powermon.meter.device;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One poll's result.
 *
 * @param watts null only for a host that is off, and whose BMC gives no standby power
 * @param source the resource or OID that was read
 * @param choice why that one, for people
 * @param system the Redfish system that the reading is of, if there is one
 * @param kilowattHours a PDU's own energy counter
 * @param parts each resource or row that the watts include
 * @param units how many units or inlets a PDU lists, whichever parts it is read by
 */
public record Sample(
        @Nullable Double watts,
        boolean off,
        String source,
        String choice,
        @Nullable SystemIdentity system,
        @Nullable Double kilowattHours,
        Set<String> parts,
        int units) {
    /** Twice the largest racks. */
    private static final double MAX_PDU_WATTS = 300_000;

    private static final double PLACEHOLDER = 65_535;

    public static Sample ofServer(
            @Nullable Double watts, boolean off, String source, String choice, @Nullable SystemIdentity system) {
        return new Sample(watts, off, source, choice, system, null, Set.of(source), 1);
    }

    /** Adds the parts up. Each is checked, since a sum would hide a placeholder. */
    public static Sample ofPdu(
            Map<String, Double> wattsByPart, int units, String source, String choice, @Nullable Double kilowattHours)
            throws MeterFault {
        double sum = 0;
        for (double watts : wattsByPart.values()) {
            checkPduWatts(watts);
            sum += watts;
        }
        checkPduWatts(sum);
        return new Sample(sum, false, source, choice, null, kilowattHours, Set.copyOf(wattsByPart.keySet()), units);
    }

    /** A PDU may feed nothing, so 0 W is a reading. */
    private static void checkPduWatts(double watts) throws MeterFault {
        if (!(watts >= 0 && watts <= MAX_PDU_WATTS) || watts == PLACEHOLDER) {
            throw new MeterFault(
                    Cause.Implausible,
                    "%.0f W is not a PDU's power; check the scale, or update the firmware".formatted(watts));
        }
    }

    /** Where the number comes from, or why there is none. */
    public String explanation() {
        String origin = source + ": " + choice;
        if (!off) {
            return origin;
        }
        return watts == null
                ? "the host's PowerState is Off, and its standby power is unknown"
                : "the host's PowerState is Off; standby power from " + origin;
    }
}
