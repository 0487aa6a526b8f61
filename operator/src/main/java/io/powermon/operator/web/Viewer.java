package io.powermon.operator.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.web.view.Query;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request, and how much it may see.
 *
 * @param name null on a forwarded port
 * @param onlyNamespace null if it may see all figures
 */
record Viewer(@Nullable String name, @Nullable String onlyNamespace) {
    static final Viewer PORT_FORWARD = new Viewer(null, null);

    private static final String KEY = "viewer";

    static Viewer of(RoutingContext request) {
        return requireNonNull(request.get(KEY), "no guard has seen this request");
    }

    static boolean seesCluster(RoutingContext request) {
        Viewer viewer = request.get(KEY);
        return viewer != null && viewer.seesCluster();
    }

    boolean seesCluster() {
        return onlyNamespace == null;
    }

    /** The one that it may see, or else the one that it asks for. Empty for all. */
    String namespaceIn(Query query) {
        String asked = requireNonNullElse(onlyNamespace, query.get("namespace"));
        if (!asked.isEmpty() && !TokenGuard.NAMESPACE.matcher(asked).matches()) {
            throw new HttpRefusal(400, "namespace: it must be one name in lower case, with no list or pattern");
        }
        return asked;
    }

    void admit(RoutingContext request) {
        request.put(KEY, this);
        request.next();
    }

    /** It goes by the request as the ledger parsed it, so no spelling of a parameter can get past. */
    void requireAccessTo(ReportRequest asked) {
        if (onlyNamespace != null && !asked.isWithin(onlyNamespace)) {
            throw new HttpRefusal(
                    403,
                    "grouping or filtering by node, monitor or node label takes the role powermon-cluster-reports");
        }
    }
}
