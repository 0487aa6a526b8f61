package io.powermon.ledger.query;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a bill rests on, beside its tariffs. A closed month keeps its own.
 *
 * @param idle the site's policy. Null if it has none
 * @param currency an ISO 4217 code, or empty
 * @param cluster its name, or empty
 * @param sharedNamespaces whose energy {@code overhead=shared} spreads over the tenants
 */
public record Terms(
        ZoneId zone,
        ReportRequest.@Nullable Idle idle,
        String currency,
        String cluster,
        List<String> sharedNamespaces) {
    /** From the operator's environment. */
    public static Terms of(Map<String, String> environment) {
        String zone = setting(environment, "TIME_ZONE").orElse("UTC");
        try {
            return new Terms(
                    ZoneId.of(zone),
                    setting(environment, "IDLE")
                            .map(ReportRequest.Idle::valueOf)
                            .orElse(null),
                    setting(environment, "CURRENCY").orElse(""),
                    setting(environment, "CLUSTER_NAME").orElse(""),
                    setting(environment, "SHARED_NAMESPACES")
                            .map(names -> List.of(names.split(",", -1)))
                            .orElse(List.of()));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "accounting.timeZone \"" + zone + "\" is not a zone such as Europe/Berlin", e);
        }
    }

    static Optional<String> setting(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get("POWERMON_LEDGER_" + name)).filter(text -> !text.isEmpty());
    }

    public static Terms in(ZoneId zone) {
        return new Terms(zone, null, "", "", List.of());
    }

    public Terms withCurrency(String code) {
        return new Terms(zone, idle, code, cluster, sharedNamespaces);
    }
}
