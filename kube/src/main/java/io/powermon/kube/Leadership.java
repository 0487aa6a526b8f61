package io.powermon.kube;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Elects the one replica that may act, through a Lease. A restarted container has its pod's name, and so leads at once.
 * The program calls {@link #joinElection} and {@link #readLease} every few seconds.
 *
 * <p>A replica that loses the Lease does not exit, as it would with the operator SDK's election. An outage of the API
 * server would then be a crash loop, and each restart would forget which reports are fresh.
 */
public final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final Duration LEASE_DURATION = Duration.ofSeconds(15);

    private final KubernetesClient client;
    private final Candidate candidate;
    private final MonotonicClock clock;
    private final InstantSource wallClock;
    private volatile boolean leading;
    private volatile SeenLease seen = new SeenLease("", "", 0);
    private CompletableFuture<?> election = CompletableFuture.completedFuture(null);
    private boolean resigned;
    private String seenVersion = "";
    private long seenSinceNanos;

    /** A pod, and the Lease in its namespace that it wants. */
    public record Candidate(String namespace, String pod, String lease) {}

    private record SeenLease(String term, String holder, long askedNanos) {}

    public Leadership(KubernetesClient client, Candidate candidate, MonotonicClock clock, InstantSource wallClock) {
        this.client = client;
        this.candidate = candidate;
        this.clock = clock;
        this.wallClock = wallClock;
    }

    /** Asking the elector is not enough: after a long pause of the process, it still says yes for a moment. */
    public boolean isLeader() {
        SeenLease lease = seen;
        return leading
                && lease.holder.equals(candidate.pod)
                && clock.nanos() - lease.askedNanos < LEASE_DURATION.toNanos();
    }

    /** The pod that holds the lease, unless that is this one. */
    public Optional<String> otherLeader() {
        return Optional.of(seen.holder).filter(pod -> !pod.isEmpty() && !pod.equals(candidate.pod));
    }

    /**
     * Changes whenever the Lease has changed hands, also if this replica did not see who had it meanwhile. It stays the
     * same for a leader that only missed a renewal.
     */
    public String term() {
        return seen.term;
    }

    /** Does nothing while an election is under way, or this replica leads. */
    public synchronized void joinElection() {
        if (resigned || !election.isDone()) {
            return;
        }
        setLeading(false);
        election = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(candidate.lease)
                        .withLock(new LeaseLock(candidate.namespace, candidate.lease, candidate.pod))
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

    /** For one thread only. It blocks, and throws if the API server does not answer. */
    public void readLease() {
        long askedNanos = clock.nanos();
        Lease lease = client.leases()
                .inNamespace(candidate.namespace)
                .withName(candidate.lease)
                .get();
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
            seenSinceNanos = clock.nanos();
        } else if (clock.nanos() - seenSinceNanos > LEASE_DURATION.toNanos()
                && lease.getSpec().getRenewTime().toInstant().isAfter(wallClock.instant())) {
            LOG.warn("the Lease was last renewed in the future, by a wrong clock; freeing it");
            client.resource(lease.edit()
                            .editSpec()
                            .withHolderIdentity("")
                            .withRenewTime(wallClock.instant().atZone(ZoneOffset.UTC))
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
