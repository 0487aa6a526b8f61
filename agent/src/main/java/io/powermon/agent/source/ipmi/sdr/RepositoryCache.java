package io.powermon.agent.source.ipmi.sdr;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A walk takes hundreds of commands, so its result is kept across samples and changes of settings. */
public final class RepositoryCache {
    private static final long RECHECK_NANOS = Duration.ofMinutes(20).toNanos();

    private static final int QUICK_REPEATS = 3;

    private final MonotonicClock clock;
    private int unfinishedWalks;
    private @Nullable Repository cached;
    private @Nullable RepositoryWalk paused;
    private boolean failedLastBefore;
    private long checkedNanos;

    public RepositoryCache(MonotonicClock clock) {
        this.clock = clock;
    }

    /**
     * Walks again only if the repository has changed, as after a firmware update.
     *
     * @param wantWhole the last result was of no use, so an unfinished walk is worth repeating
     * @return empty if the walk has paused at {@code limit}
     */
    Optional<Repository> get(Bmc.Session session, boolean wantWhole, Duration limit) throws SourceFault {
        boolean recheck = clock.nanos() - checkedNanos > RECHECK_NANOS;
        if (cached != null && wantWhole && cached.shortfall() != null && (unfinishedWalks < QUICK_REPEATS || recheck)) {
            cached = null;
        }
        if (cached != null && recheck) {
            checkedNanos = clock.nanos();
            String stamp = RepositoryWalk.stamp(session.ask(Request.sdrInfo()));
            if (!stamp.isEmpty() && !stamp.equals(cached.stamp())) {
                cached = null;
            }
        }
        return cached == null ? walk(session, limit) : Optional.of(cached);
    }

    private Optional<Repository> walk(Bmc.Session session, Duration limit) throws SourceFault {
        RepositoryWalk walk = paused == null ? new RepositoryWalk(clock) : paused;
        paused = null;
        Repository found = walk.advance(session, limit).orElse(null);
        if (found == null) {
            paused = walk;
            return Optional.empty();
        }
        // Some BMCs always fail their last record. That is as whole as their repository gets.
        cached = failedLastBefore && found.onlyLastMissing()
                ? new Repository(found.sensors(), null, false, found.stamp())
                : found;
        failedLastBefore = cached.onlyLastMissing();
        unfinishedWalks = cached.shortfall() == null ? 0 : unfinishedWalks + 1;
        checkedNanos = clock.nanos();
        return Optional.of(cached);
    }
}
