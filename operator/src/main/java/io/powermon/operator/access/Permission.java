package io.powermon.operator.access;

/**
 * What a caller asks to do, as an RBAC rule names it in powermon's API group. No such objects exist.
 *
 * @param namespace empty for the cluster, as {@code name} is for all
 */
public record Permission(String verb, String resource, String namespace, String name) {
    public static final Permission CLUSTER_REPORTS = new Permission("get", "clusterreports", "", "");
    public static final Permission BACKUP = new Permission("get", "backups", "", "");

    public static Permission reportsOf(String namespace) {
        return new Permission("get", "reports", namespace, "");
    }

    public static Permission toLoad(String tariff) {
        return new Permission("update", "tariffs", "", tariff);
    }
}
