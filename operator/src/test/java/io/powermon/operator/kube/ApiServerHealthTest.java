package io.powermon.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.operator.scheduling.FakeClock;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ApiServerHealthTest {
    private static final class FakeInformer implements InformerState {
        boolean synced = true;
        boolean watching = true;

        @Override
        public boolean hasSynced() {
            return synced;
        }

        @Override
        public boolean isWatching() {
            return watching;
        }

        @Override
        public boolean hasStopped() {
            return false;
        }
    }

    private final FakeClock clock = new FakeClock();
    private final FakeInformer nodes = new FakeInformer();
    private final FakeInformer budgets = new FakeInformer();
    private boolean answers = true;
    private final ApiServerHealth health = new ApiServerHealth(this::request, Map.of("Nodes", nodes), budgets, clock);

    private void request() {
        if (!answers) {
            throw new KubernetesClientException("timed out");
        }
    }

    private void probe(int times) {
        for (int i = 0; i < times; i++) {
            clock.advance(ApiServerHealth.PROBE_PERIOD);
            health.probe();
        }
    }

    @Test
    void theCachesAreCurrentFromTheSecondProbeAfterTheirLists() {
        nodes.synced = false;
        probe(3);
        assertThat(health.problem()).contains("it cannot watch Nodes");

        nodes.synced = true;
        probe(1);
        long first = clock.nanoTime();
        assertThat(health.healthySince()).isEmpty();
        probe(1);
        assertThat(health.healthySince()).hasValue(first);
        assertThat(health.problem()).isEmpty();
    }

    @Test
    void aShortFailureChangesNothingAndALongOneStartsANewPeriod() {
        probe(2);
        OptionalLong before = health.healthySince();
        answers = false;
        probe(3);
        answers = true;
        probe(1);
        assertThat(health.healthySince()).isPresent().isEqualTo(before);

        answers = false;
        probe(5);
        assertThat(health.problem()).contains("the API server does not answer: timed out");
        answers = true;
        probe(2);
        assertThat(health.healthySince().orElseThrow()).isGreaterThan(before.orElseThrow());
    }

    @Test
    void aProbeThatHangsIsNoticedAfter8Seconds() {
        probe(2);
        clock.advanceSeconds(8);
        assertThat(health.healthySince()).isPresent();
        clock.advanceSeconds(1);
        assertThat(health.healthySince()).isEmpty();
    }

    @Test
    void aWatchMayBeRenewedButNotStayClosed() {
        probe(2);
        nodes.watching = false;
        probe(8);
        assertThat(health.problem()).isEmpty();
        probe(1);
        assertThat(health.problem()).contains("it cannot watch Nodes");
    }

    @Test
    void monitoringGoesOnWithoutBudgets() {
        budgets.synced = false;
        probe(2);

        assertThat(health.isWatchingBudgets()).isFalse();
        assertThat(health.problem()).isEmpty();
    }
}
