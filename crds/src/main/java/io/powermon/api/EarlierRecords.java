package io.powermon.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Rewrites the JSON of EnergyRecord formats 1 and 2, which the agents of 0.1.0 send and spool, as the present format. A
 * field that it does not know stays in the tree, for a strict mapper to refuse.
 *
 * <p>Format 1 has {@code periods} and no version. Format 2 has {@code detailedPeriods}, each a format 1 {@code period}
 * with the GPUs' part of every share beside it, in {@code gpu}.
 */
public final class EarlierRecords {
    private EarlierRecords() {}

    /** Changes an EnergyRecord's spec in place. */
    static void convert(ObjectNode spec) {
        ArrayNode periods = spec.withArray("/periods");
        periods.forEach(period -> renameSequence((ObjectNode) period));
        for (JsonNode detailed : take(spec, "detailedPeriods")) {
            ObjectNode rest = (ObjectNode) detailed;
            periods.add(takePeriod(rest).setAll(rest));
        }
        spec.put("formatVersion", EnergyRecordSpec.FORMAT_VERSION);
    }

    /** Removes {@code period} and {@code gpu} from a detailed period or a spool's file, and returns them as one. */
    public static ObjectNode takePeriod(ObjectNode holder) {
        ObjectNode period = holder.withObject("/period");
        holder.remove("period");
        renameSequence(period);
        if (take(holder, "gpu") instanceof ObjectNode gpu) {
            period.put("gpuCoverage", take(gpu, "partial").asBoolean() ? "Partial" : "Complete");
            if (take(gpu, "unassigned") instanceof ObjectNode unassigned && !unassigned.isEmpty()) {
                period.withObject("/unassigned").set("gpu", unassigned);
            }
            take(gpu, "pods").forEach(part -> addToItsPod((ObjectNode) part, period.withArray("/pods")));
            period.setAll(gpu);
        }
        return period;
    }

    /** A part with no pod of its own gets a line with no energy, so the ledger finds the period impossible. */
    private static void addToItsPod(ObjectNode part, ArrayNode pods) {
        JsonNode uid = take(part, "uid");
        part.put("activeJoules", take(part, "joules").asLong());
        JsonNode pod = pods.valueStream()
                .filter(each ->
                        each.path("uid").equals(uid) && !each.path("share").has("gpu"))
                .findFirst()
                .orElseGet(() -> pods.addObject().set("uid", uid));
        pod.withObject("/share").set("gpu", part);
    }

    private static void renameSequence(ObjectNode period) {
        period.put("sequenceNumber", take(period, "sequence").asLong());
    }

    private static JsonNode take(ObjectNode object, String field) {
        JsonNode value = object.path(field);
        object.remove(field);
        return value;
    }
}
