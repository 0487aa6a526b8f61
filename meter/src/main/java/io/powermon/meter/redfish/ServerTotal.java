package io.powermon.meter.redfish;

import io.powermon.meter.device.MeterFault;
import org.jspecify.annotations.Nullable;

/** Where a server's total is, once discovery has found it. */
sealed interface ServerTotal {
    @Nullable
    Double watts(RedfishClient client) throws MeterFault;

    String source();

    default boolean mayBeAverage() {
        return false;
    }

    /** A total, and what it read when it was found. */
    record Found(ServerTotal total, double watts, String why) {}

    record Single(String path, Property property) implements ServerTotal {
        @Override
        public @Nullable Double watts(RedfishClient client) throws MeterFault {
            return property.watts(client.get(path));
        }

        @Override
        public String source() {
            return Links.withoutSlash(path) + " " + property.label();
        }

        @Override
        public boolean mayBeAverage() {
            return property == Property.AVERAGE;
        }
    }

    /** The supplies are listed at each poll, since one that was added would be missing from the sum. */
    record Supplies(String collection) implements ServerTotal {
        @Override
        public @Nullable Double watts(RedfishClient client) throws MeterFault {
            double sum = 0;
            for (String path : client.members(collection)) {
                Resource supply = client.find(path);
                if (!supply.text("/Status/State").equals("Absent")) {
                    Double input = Property.INPUT_POWER_WATTS.watts(client.find(supply.link("/Metrics")));
                    if (input == null || input < 0) {
                        return null;
                    }
                    sum += input;
                }
            }
            return sum;
        }

        @Override
        public String source() {
            return Links.withoutSlash(collection) + "/*/Metrics " + Property.INPUT_POWER_WATTS.label();
        }
    }
}
