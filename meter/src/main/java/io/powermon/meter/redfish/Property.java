package io.powermon.meter.redfish;

import org.jspecify.annotations.Nullable;

/** The properties that hold watts, each in its kind of resource. */
enum Property {
    POWER_CONTROL("PowerControl", ""),
    FUJITSU("Oem.ts_fujitsu", "/Oem/ts_fujitsu/ChassisPowerConsumption/CurrentPowerConsumptionW"),
    INSPUR("Oem.Public.TotalPower", "/Oem/Public/TotalPower"),
    POWER_WATTS("PowerWatts", "/PowerWatts/Reading"),
    INPUT_POWER_WATTS("InputPowerWatts", "/InputPowerWatts/Reading"),
    SENSOR("Reading", "/Reading"),
    /** Also an entry that is in doubt. Only a path that was given leads to it. */
    LIKELIEST_POWER_CONTROL("PowerControl", ""),
    /** The last resort. It gives the present reading whenever there is one. */
    AVERAGE("PowerControl or its average", "");

    private final String label;
    private final String pointer;

    Property(String label, String pointer) {
        this.label = label;
        this.pointer = pointer;
    }

    String label() {
        return label;
    }

    @Nullable
    Double watts(Resource resource) {
        return switch (this) {
            case POWER_CONTROL -> new PowerControl(resource).watts();
            case LIKELIEST_POWER_CONTROL -> new PowerControl(resource).likeliestWatts();
            case AVERAGE -> PowerControl.withAverages(resource).watts();
            default -> this == SENSOR && !isInWatts(resource) ? null : resource.number(pointer);
        };
    }

    /** The unit comes first: Lenovo's total has the type Current. */
    private static boolean isInWatts(Resource sensor) {
        String unit = sensor.text("/ReadingUnits");
        return unit.isEmpty() ? sensor.text("/ReadingType").matches("|Power") : unit.matches("W|Watts");
    }
}
