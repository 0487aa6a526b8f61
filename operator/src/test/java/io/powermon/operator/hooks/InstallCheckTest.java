package io.powermon.operator.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.powermon.operator.controller.node.model.Fixtures;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InstallCheckTest {
    @ParameterizedTest
    @CsvSource({"1, 1, true", "1, 0, false", "0, 0, false"})
    void anOperatorThatIsScaledToZeroIsNotRunning(int replicas, int available, boolean running) {
        Deployment operator = Fixtures.parse(
                "{spec: {replicas: %1$d}, status: {replicas: %1$d, availableReplicas: %2$d}}"
                        .formatted(replicas, available),
                Deployment.class);

        assertThat(InstallCheck.isRunning(operator)).isEqualTo(running);
    }
}
