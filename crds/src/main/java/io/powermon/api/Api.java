package io.powermon.api;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names that the operator, the agent and the chart agree on. */
public final class Api {
    public static final String GROUP = "powermon.io";
    public static final String VERSION = "v1alpha1";
    public static final String CATEGORY = "powermon";

    /** On a Node, a DaemonSet or a pod: the name of the monitor that it belongs to. */
    public static final String MONITOR_LABEL = GROUP + "/monitor";

    /** On a Node: the watts that budgets count for it while it has no reliable whole-node reading. */
    public static final String ASSUMED_WATTS_ANNOTATION = GROUP + "/assumed-watts";

    /** On a Node: the key of the taint with which a budget holds back new work. */
    public static final String BUDGET_TAINT = GROUP + "/budget";

    /** On each CRD. Raise {@link #SCHEMA_REVISION} in every release that changes a schema. */
    public static final String SCHEMA_REVISION_ANNOTATION = GROUP + "/schema-revision";

    public static final int SCHEMA_REVISION = 3;

    /** The most that an agent can report for one node: a reading of 30 kW, doubled by calibration. */
    public static final int MAX_NODE_WATTS = 60_000;

    private Api() {}

    /** A timestamp as the API stores it: RFC 3339, in whole seconds. */
    public static String timestamp(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Empty if the timestamp is missing or malformed. */
    public static Optional<Instant> instant(@Nullable String timestamp) {
        try {
            return Optional.ofNullable(timestamp).map(Instant::parse);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
