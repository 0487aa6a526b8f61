package io.powermon.operator.config;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** The operator's settings, from environment variables such as {@code POWERMON_NAMESPACE}. */
@ConfigMapping(prefix = "powermon")
public interface OperatorConfig {
    /** Where the operator and its agents run. */
    String namespace();

    /** This replica's name in the leader election. */
    String podName();

    /** The budget for API writes from the whole product. */
    @WithDefault("50")
    int writesPerSecond();

    /** A monitor to create on first use. `kubectl apply -k` cannot create one in the same run as its CRD. */
    Optional<String> firstMonitor();

    /** Apart from the {@link AgentTemplate}, so that a kustomization can change it. */
    String agentImage();

    /** The operator repeats a failed write in its next pass, within the write budget. The client's retries are not. */
    @WithDefault("0")
    int requestRetries();

    /** On loopback. */
    @WithDefault("8090")
    int pagePort();

    /** The node label that the page groups by. */
    Optional<String> rackLabel();

    /** The node label that names the hardware model, by which the page compares nodes. */
    @WithDefault("node.kubernetes.io/instance-type")
    String modelLabel();

    /** Where the Event of an alert sends its reader. */
    @WithDefault("docs/overload.md")
    String runbookUrl();

    PageServiceConfig service();

    /** Whether powermon-meter is installed. Only then are PowerMeters watched. */
    @WithDefault("false")
    boolean meterEnabled();

    /** Whether the metrics, which anyone may read, name namespaces. */
    @WithDefault("false")
    boolean tenantMetrics();

    LedgerConfig ledger();
}
