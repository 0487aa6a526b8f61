package io.powermon.operator.lifecycle;

import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.scheduling.Scheduler;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/**
 * The liveness and readiness checks. Liveness does not depend on the API server, since a restart would not bring that
 * back.
 */
@Singleton
class HealthChecks {
    @Produces
    @Liveness
    @Singleton
    HealthCheck backgroundWork(Scheduler scheduler, ClusterCache cache) {
        return () -> {
            Optional<String> stuck = cache.hasDeadInformer() ? Optional.of("an informer") : scheduler.stuckTask();
            return HealthCheckResponse.named("background work")
                    .status(stuck.isEmpty())
                    .withData("stuck", stuck.orElse("nothing"))
                    .build();
        };
    }

    @Produces
    @Readiness
    @Singleton
    HealthCheck caches(ClusterCache cache) {
        return () ->
                HealthCheckResponse.named("caches").status(cache.hasSynced()).build();
    }
}
