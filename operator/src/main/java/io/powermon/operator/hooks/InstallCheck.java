package io.powermon.operator.hooks;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.Condition;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.operator.config.OperatorConfig;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code helm test}: the operator is up, and every monitor's agents run and report. Nodes need have no meter. */
@Singleton
public class InstallCheck {
    private static final Logger LOG = LoggerFactory.getLogger(InstallCheck.class);

    private final KubernetesClient client;
    private final String namespace;

    public InstallCheck(KubernetesClient client, OperatorConfig config) {
        this.client = client;
        this.namespace = config.namespace();
    }

    public boolean passes() throws InterruptedException {
        Optional<String> problem = Polling.untilNoProblem(Duration.ofMinutes(2), this::problem);
        LOG.info(problem.orElse("the operator is up, and every agent reports"));
        return problem.isEmpty();
    }

    private Optional<String> problem() {
        if (!client.apps()
                .deployments()
                .inNamespace(namespace)
                .withName(Uninstaller.OPERATOR)
                .isReady()) {
            return Optional.of("the operator is not ready");
        }
        return client.resources(PowerMonitor.class).list().getItems().stream()
                .flatMap(monitor ->
                        problem(monitor)
                                .map(message ->
                                        "monitor " + monitor.getMetadata().getName() + ": " + message)
                                .stream())
                .findFirst();
    }

    private static Optional<String> problem(PowerMonitor monitor) {
        PowerMonitorStatus status = monitor.getStatus();
        if (status == null
                || status.nodes() == null
                || status.observedGeneration() != monitor.getMetadata().getGeneration()) {
            return Optional.of("the operator has not reconciled it");
        }
        int silent = status.nodes().pending() + status.nodes().stale();
        return status.condition("AgentsRunning")
                .filter(condition -> !condition.status().equals("True"))
                .map(Condition::message)
                .or(() -> silent == 0 ? Optional.empty() : Optional.of(silent + " nodes are not reporting"));
    }
}
