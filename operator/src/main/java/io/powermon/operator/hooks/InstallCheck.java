package io.powermon.operator.hooks;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.Condition;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.findings.model.Finding;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * {@code helm test}: prints the fleet's findings. It fails only if the operator or an agent does not run or report, since
 * a node with no meter is no fault of the install.
 */
@Singleton
public class InstallCheck {
    private static final Optional<String> NO_OPERATOR = Optional.of("the operator is not ready");

    private final KubernetesClient client;
    private final String namespace;

    public InstallCheck(KubernetesClient client, OperatorConfig config) {
        this.client = client;
        this.namespace = config.namespace();
    }

    public boolean passes() throws InterruptedException {
        Optional<String> failure = Polling.untilNoProblem(Duration.ofMinutes(2), this::problem);
        // With no operator, the statuses are old.
        List<Finding> findings = failure.equals(NO_OPERATOR)
                ? List.of()
                : new ListedFleet(client, namespace).findings().byCause();
        // Not logged, since the log's level or format would hide it.
        System.out.println(CheckReport.of(findings, failure));
        return failure.isEmpty();
    }

    private Optional<String> problem() {
        if (!client.apps()
                .deployments()
                .inNamespace(namespace)
                .withName(Uninstaller.OPERATOR)
                .isReady()) {
            return NO_OPERATOR;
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
