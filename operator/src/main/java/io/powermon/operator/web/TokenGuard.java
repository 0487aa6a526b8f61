package io.powermon.operator.web;

import static java.util.Objects.requireNonNullElse;

import io.powermon.operator.access.Authorizer;
import io.powermon.operator.access.Caller;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.access.Permission;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lets a request reach its route only if Kubernetes accepts its token, and grants what the route takes. */
final class TokenGuard {
    static final String CALLER = "caller";

    private static final Pattern BEARER = Pattern.compile("Bearer +(\\S+)", Pattern.CASE_INSENSITIVE);
    static final Pattern NAMESPACE = Pattern.compile("[a-z0-9][a-z0-9-]{0,62}");

    private final Authorizer authorizer;

    TokenGuard(Authorizer authorizer) {
        this.authorizer = authorizer;
    }

    void authenticate(RoutingContext request, Runnable next) {
        Matcher bearer = BEARER.matcher(requireNonNullElse(request.request().getHeader("Authorization"), ""));
        if (!bearer.matches()) {
            throw new HttpRefusal(401, "send a Kubernetes token in the header Authorization: Bearer TOKEN");
        }
        String address = request.request().remoteAddress().hostAddress();
        then(request, authorizer.authenticate(bearer.group(1), address), caller -> {
            request.put(CALLER, caller);
            next.run();
        });
    }

    /** Runs {@code admitted} with the viewer. */
    void authorize(Route route, RoutingContext request, Consumer<Viewer> admitted) {
        Caller caller = request.get(CALLER);
        if (route.access() == Route.Access.CALLER) {
            request.next();
            return;
        }
        Permission own = route.ownPermission().orElse(null);
        if (own != null) {
            then(
                    request,
                    authorizer.allows(caller, own).thenApply(allowed -> {
                        if (!allowed) {
                            throw new HttpRefusal(
                                    403,
                                    "%s may not do that, which takes a ClusterRoleBinding to the role powermon-%s"
                                            .formatted(caller.name(), own.resource()));
                        }
                        return new Viewer(caller.name(), null);
                    }),
                    admitted);
            return;
        }
        Optional<String> namespace = route.access() == Route.Access.NAMESPACE
                ? Optional.of(Requests.query(request).get("namespace")).filter(NAMESPACE.asMatchPredicate())
                : Optional.empty();
        then(
                request,
                authorizer
                        .allows(caller, Permission.CLUSTER_REPORTS)
                        .thenCompose(seesCluster -> seesCluster
                                ? CompletableFuture.completedFuture(new Viewer(caller.name(), null))
                                : tenant(caller, namespace)),
                admitted);
    }

    /** The refusal is the same whether or not the namespace exists. */
    private CompletableFuture<Viewer> tenant(Caller caller, Optional<String> namespace) {
        String name = namespace.orElseThrow(
                () -> new HttpRefusal(
                        403,
                        caller.name()
                                + " may not see the whole cluster's figures, which takes the role powermon-cluster-reports; name one of your namespaces, as in namespace=NAME, to see its pods, its workloads or its report"));
        return authorizer.allows(caller, Permission.reportsOf(name)).thenApply(allowed -> {
            if (!allowed) {
                throw new HttpRefusal(
                        403,
                        "%s may not see namespace %s, which takes a RoleBinding there to the role powermon-namespace-reports"
                                .formatted(caller.name(), name));
            }
            return new Viewer(caller.name(), name);
        });
    }

    private static <T> void then(RoutingContext request, CompletableFuture<T> answer, Consumer<T> next) {
        Future.fromCompletionStage(answer, request.vertx().getOrCreateContext())
                .onSuccess(next::accept)
                .onFailure(request::fail);
    }
}
