package io.powermon.operator.hooks;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.powermon.api.Condition;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.findings.model.Finding;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
        Deployment operator = client.apps()
                .deployments()
                .inNamespace(namespace)
                .withName(Uninstaller.OPERATOR)
                .get();
        if (!isRunning(operator)) {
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

    /** The client takes one that is scaled to 0 for ready. */
    static boolean isRunning(@Nullable Deployment operator) {
        return operator != null
                && Readiness.isDeploymentReady(operator)
                && operator.getSpec().getReplicas() > 0;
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
                .or(() -> silent == 0
                        ? Optional.empty()
                        : Optional.of(silent + (silent == 1 ? " node is" : " nodes are") + " not reporting"));
    }
}
