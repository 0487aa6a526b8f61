package io.powermon.operator.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.powermon.operator.config.OperatorConfig;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Only the leader writes. A replica that loses the lease stands again, where the SDK's election would exit: an outage
 * of the API server then costs no crash loop, and a standby keeps track of which reports are fresh.
 */
@Singleton
public class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    static final String LEASE = "powermon-operator";

    private final KubernetesClient client;
    private final OperatorConfig config;
    private volatile boolean leading;
    private volatile String holder = "";
    private CompletableFuture<?> election = CompletableFuture.completedFuture(null);
    private boolean resigned;

    Leadership(KubernetesClient client, OperatorConfig config) {
        this.client = client;
        this.config = config;
    }

    public boolean isLeader() {
        return leading;
    }

    /** The pod that holds the lease, unless that is this one. */
    public Optional<String> otherLeader() {
        return Optional.of(holder).filter(pod -> !pod.isEmpty() && !pod.equals(config.podName()));
    }

    /** Does nothing while an election or a term is under way. */
    public synchronized void stand() {
        if (resigned || !election.isDone()) {
            return;
        }
        setLeading(false);
        election = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(LEASE)
                        .withLock(new LeaseLock(config.namespace(), LEASE, config.podName()))
                        .withLeaseDuration(Duration.ofSeconds(15))
                        .withRenewDeadline(Duration.ofSeconds(10))
                        .withRetryPeriod(Duration.ofSeconds(2))
                        .withReleaseOnCancel()
                        .withLeaderCallbacks(new LeaderCallbacks(
                                () -> setLeading(true),
                                () -> setLeading(false),
                                leader -> holder = requireNonNullElse(leader, "")))
                        .build())
                .build()
                .start();
    }

    /** Frees the lease, so that a standby need not wait for it to lapse. */
    public synchronized void resign() {
        resigned = true;
        leading = false;
        election.cancel(true);
    }

    private void setLeading(boolean now) {
        if (leading != now) {
            LOG.info(now ? "now the leader" : "no longer the leader");
        }
        leading = now;
    }
}
