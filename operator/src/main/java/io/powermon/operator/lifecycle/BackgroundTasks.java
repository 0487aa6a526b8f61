package io.powermon.operator.lifecycle;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.kube.Leadership;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.ReconcileTriggers;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ApiServerHealth;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.InstalledCrds;
import io.powermon.operator.kube.write.WriteQueue;
import io.powermon.operator.scheduling.Scheduler;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops all that runs outside the reconcilers: the informers, the write queue and the periodic tasks. */
@Singleton
class BackgroundTasks {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundTasks.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final Scheduler scheduler;
    private final ClusterCache cache;
    private final WriteQueue writes;
    private final Leadership leadership;
    private final ApiServerHealth apiServer;
    private final InstalledCrds crds;
    private final FirstMonitor firstMonitor;
    private final NodeSyncLoop syncLoop;
    private final ReconcileTriggers triggers;

    BackgroundTasks(
            Scheduler scheduler,
            ClusterCache cache,
            WriteQueue writes,
            Leadership leadership,
            ApiServerHealth apiServer,
            InstalledCrds crds,
            FirstMonitor firstMonitor,
            NodeSyncLoop syncLoop,
            ReconcileTriggers triggers) {
        this.scheduler = scheduler;
        this.cache = cache;
        this.writes = writes;
        this.leadership = leadership;
        this.apiServer = apiServer;
        this.crds = crds;
        this.firstMonitor = firstMonitor;
        this.syncLoop = syncLoop;
        this.triggers = triggers;
    }

    void start() {
        cache.start();
        writes.start();
        repeat("the election", RETRY, leadership::joinElection);
        repeat("the API probe", ApiServerHealth.PROBE_PERIOD, apiServer::probe);
        repeat("the CRD check", InstalledCrds.CHECK_PERIOD, crds::check);
        repeat("creating the first monitor", RETRY, firstMonitor::createIfUnused);
        repeat("the node pass", NodeSyncLoop.PERIOD, syncLoop::runPass);
        repeat("the check for a late node pass", NodeSyncLoop.PERIOD, triggers::fireIfPassIsLate);
    }

    private void repeat(String name, Duration pause, Runnable work) {
        scheduler.repeat(name, pause, () -> {
            try {
                work.run();
            } catch (KubernetesClientException e) {
                LOG.warn("{} failed, and will run again: {}", name, ApiErrors.message(e));
            }
        });
    }

    /** Before the SDK stops, since that empties its caches and closes the client that frees the Lease. */
    void stop(@Observes @Priority(1) ShutdownEvent event) {
        scheduler.stop();
        writes.stop();
        leadership.resign();
        cache.stop();
    }
}
