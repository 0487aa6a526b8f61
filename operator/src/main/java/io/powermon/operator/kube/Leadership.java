package io.powermon.operator.kube;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Elects the one replica that may write, through a Lease.
 *
 * <p>The SDK's election is not used, because it exits the process when the Lease is lost. An outage of the API server
 * would then be a crash loop, and each restart would forget which reports are fresh.
 */
@Singleton
public class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final String LEASE = "powermon-operator";
    private static final Duration LEASE_DURATION = Duration.ofSeconds(15);

    private final KubernetesClient client;
    private final OperatorConfig config;
    private final OperatorClock clock;
    private volatile boolean leading;
    private volatile SeenLease seen = new SeenLease("", "", 0);
    private CompletableFuture<?> election = CompletableFuture.completedFuture(null);
    private boolean resigned;
    private String seenVersion = "";
    private long seenSinceNanos;

    private record SeenLease(String term, String holder, long askedNanos) {}

    Leadership(KubernetesClient client, OperatorConfig config, OperatorClock clock) {
        this.clock = clock;
        this.client = client;
        this.config = config;
    }

    /** Asking the elector is not enough: after a long pause of the process, it still says yes for a moment. */
    public boolean isLeader() {
        SeenLease lease = seen;
        return leading
                && lease.holder.equals(config.podName())
                && clock.nanoTime() - lease.askedNanos < LEASE_DURATION.toNanos();
    }

    /** The pod that holds the lease, unless that is this one. */
    public Optional<String> otherLeader() {
        return Optional.of(seen.holder).filter(pod -> !pod.isEmpty() && !pod.equals(config.podName()));
    }

    /**
     * Holds state that another leader's work would outdate. It is made anew whenever the Lease has changed hands, also if
     * this replica did not see who had it meanwhile. A leader that only missed a renewal keeps it.
     */
    public <T> Supplier<T> perTerm(Supplier<T> initial) {
        return new PerTerm<>(() -> seen.term, initial);
    }

    /** Does nothing while an election is under way, or this replica leads. */
    public synchronized void joinElection() {
        if (resigned || !election.isDone()) {
            return;
        }
        setLeading(false);
        election = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(LEASE)
                        .withLock(new LeaseLock(config.namespace(), LEASE, config.podName()))
                        .withLeaseDuration(LEASE_DURATION)
                        .withRenewDeadline(Duration.ofSeconds(10))
                        .withRetryPeriod(Duration.ofSeconds(2))
                        .withReleaseOnCancel()
                        .withLeaderCallbacks(
                                new LeaderCallbacks(() -> setLeading(true), () -> setLeading(false), leader -> {}))
                        .build())
                .build()
                .start();
    }

    /** Only the API probe's thread calls this. */
    void readLease() {
        long askedNanos = clock.nanoTime();
        Lease lease =
                client.leases().inNamespace(config.namespace()).withName(LEASE).get();
        if (lease != null) {
            seen = new SeenLease(
                    lease.getMetadata().getUid() + "/" + lease.getSpec().getLeaseTransitions(),
                    requireNonNullElse(lease.getSpec().getHolderIdentity(), ""),
                    askedNanos);
            freeIfAbandoned(lease);
        }
    }

    /**
     * The elector goes by the Lease's own time, so it would wait for as long as the last holder's clock was ahead. A
     * Lease that has not changed for a whole term has lapsed, whatever it says.
     */
    private void freeIfAbandoned(Lease lease) {
        if (lease.getSpec().getRenewTime() == null) {
            return;
        }
        if (!lease.getMetadata().getResourceVersion().equals(seenVersion)) {
            seenVersion = lease.getMetadata().getResourceVersion();
            seenSinceNanos = clock.nanoTime();
        } else if (clock.nanoTime() - seenSinceNanos > LEASE_DURATION.toNanos()
                && lease.getSpec().getRenewTime().toInstant().isAfter(clock.instant())) {
            LOG.warn("the Lease was last renewed in the future, by a wrong clock; freeing it");
            client.resource(lease.edit()
                            .editSpec()
                            .withHolderIdentity("")
                            .withRenewTime(clock.instant().atZone(ZoneOffset.UTC))
                            .endSpec()
                            .build())
                    .update();
        }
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
