package io.powermon.operator.accounting;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.ingest.Owners;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names pods' workloads from the ledger's owners. A pod that is asked for is looked up in the next ledger pass, so no caller waits. */
@Singleton
class PodWorkloads implements Workloads {

    private static final int MOST_KEPT = 10_000;
    private static final int LOOKUPS_PER_PASS = 500;

    /** A pod of the same name may follow, from another workload. */
    private static final Duration FOUND_HOLDS = Duration.ofMinutes(5);

    private static final Duration MISSING_HOLDS = Duration.ofSeconds(5);

    /** A report can name a pod for this long after it has ended. */
    private static final Duration OLDEST_REPORT = Duration.ofMinutes(15);

    private final Ledger ledger;
    private final OperatorClock clock;
    private final Cache<String, Answer> answers;
    private final Backlog<TopPod> asked = new Backlog<>(4 * LOOKUPS_PER_PASS);

    private record Answer(@Nullable String workload, long atNanos) {}

    PodWorkloads(Ledger ledger, OperatorClock clock) {
        this.ledger = ledger;
        this.clock = clock;
        answers = Caffeine.newBuilder()
                .maximumSize(MOST_KEPT)
                .expireAfterAccess(FOUND_HOLDS)
                .ticker(clock::nanoTime)
                .build();
    }

    @Override
    public @Nullable String of(TopPod pod) {
        if (!ledger.isOn()) {
            return null;
        }
        String key = pod.node() + "/" + pod.namespace() + "/" + pod.name();
        Answer answer = answers.getIfPresent(key);
        if (answer == null
                || clock.since(answer.atNanos).compareTo(answer.workload == null ? MISSING_HOLDS : FOUND_HOLDS) > 0) {
            // Without its watts, a pod that is asked for again during its lookup is not queued twice.
            asked.offer(key, pod.withWatts(0));
        }
        return answer == null ? null : answer.workload;
    }

    /** Only the ledger pass's thread may call it. */
    void lookUp() {
        Map<String, TopPod> pods = asked.oldest(LOOKUPS_PER_PASS);
        if (pods.isEmpty()) {
            return;
        }
        Instant since = ledger.now().minus(OLDEST_REPORT);
        ledger.change(sql -> pods.forEach((key, pod) -> answers.put(
                key,
                new Answer(
                        Owners.workloadOf(
                                        sql,
                                        pod.node(),
                                        Names.storable(pod.namespace()),
                                        Names.storable(pod.name()),
                                        since)
                                .map(workload -> workload.kind() + "/" + workload.name())
                                .orElse(null),
                        clock.nanoTime()))));
        asked.done(pods);
    }
}
