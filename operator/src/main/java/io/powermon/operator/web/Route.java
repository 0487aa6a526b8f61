package io.powermon.operator.web;

import io.powermon.operator.access.Permission;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;

/**
 * One path. It answers GET, unless it loads a tariff.
 *
 * @param access what it takes on the Service. A forwarded port may see every figure
 * @param needsLeader it shows live figures, which only the leader has
 */
record Route(String path, Access access, boolean needsLeader, Handler<RoutingContext> handler) {
    enum Access {
        /** Any valid token. It holds no figures. */
        CALLER,
        /** The namespace that the request names, or the cluster. */
        NAMESPACE,
        CLUSTER,
        /** The role for backups, on a forwarded port too. */
        BACKUP,
        /** The role for the tariff that the path ends with, on a forwarded port too. */
        TARIFF
    }

    HttpMethod method() {
        return access == Access.TARIFF ? HttpMethod.PUT : HttpMethod.GET;
    }

    /** Empty unless it has a role of its own. */
    Optional<Permission> ownPermission() {
        return switch (access) {
            case CALLER, NAMESPACE, CLUSTER -> Optional.empty();
            case BACKUP -> Optional.of(Permission.BACKUP);
            case TARIFF -> Optional.of(Permission.toLoad(path.substring(path.lastIndexOf('/') + 1)));
        };
    }
}
