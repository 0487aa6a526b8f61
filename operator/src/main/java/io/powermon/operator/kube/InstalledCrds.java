package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecord;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.OperatorConfig;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks for CRDs that are missing, older than this operator, or clash with Kepler's. Helm never upgrades CRDs. */
@Singleton
public class InstalledCrds {
    public static final Duration CHECK_PERIOD = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(InstalledCrds.class);
    private static final String KEPLER = "powermonitors.kepler.system.sustainable.computing.io";
    private static final String REMEDY =
            "; run `kubectl apply --server-side --force-conflicts -f crds/`; a released chart gives those files with `helm show crds`";

    private final List<Class<? extends HasMetadata>> kinds =
            new ArrayList<>(List.of(PowerMonitor.class, NodePower.class, PowerBudget.class, EnergyRecord.class));
    private final KubernetesClient client;
    private volatile @Nullable Finding finding;

    /**
     * What the last check found.
     *
     * @param outdated why no agent may be rolled out
     * @param missingKinds those whose CRD is gone. That stops only what needs them
     * @param clash why {@code kubectl get powermonitors} may show something else
     */
    public record Finding(Optional<String> outdated, List<Class<?>> missingKinds, Optional<String> clash) {
        /** Names one of them, with the remedy. */
        public Optional<String> missing() {
            return missingKinds.stream()
                    .findFirst()
                    .map(kind -> "the CRD " + HasMetadata.getFullResourceName(kind) + " is missing" + REMEDY);
        }
    }

    InstalledCrds(KubernetesClient client, OperatorConfig config) {
        if (config.meterEnabled()) {
            kinds.add(PowerMeter.class);
        }
        this.client = client;
    }

    /** Empty until the first check. */
    public Optional<Finding> finding() {
        return Optional.ofNullable(finding);
    }

    boolean isMissing(Class<? extends HasMetadata> kind) {
        return finding().filter(found -> found.missingKinds.contains(kind)).isPresent();
    }

    public void check() {
        try {
            Optional<String> outdated = Optional.empty();
            List<Class<?>> missing = new ArrayList<>();
            for (Class<? extends HasMetadata> kind : kinds) {
                String name = HasMetadata.getFullResourceName(kind);
                CustomResourceDefinition crd = find(name);
                if (crd == null) {
                    missing.add(kind);
                } else if (outdated.isEmpty() && revision(crd) < Api.SCHEMA_REVISION) {
                    outdated = Optional.of("the CRD " + name
                            + " is older than this operator, so agents are left as they are" + REMEDY);
                }
            }
            Optional<String> clash = Optional.ofNullable(find(KEPLER))
                    .map(
                            crd ->
                                    "Kepler's operator also defines PowerMonitor, so `kubectl get powermonitors` shows Kepler's; use `kubectl get pmon`");
            finding = new Finding(outdated, List.copyOf(missing), clash);
        } catch (KubernetesClientException e) {
            LOG.debug("cannot read the CRDs", e);
        }
    }

    private static int revision(CustomResourceDefinition crd) {
        String revision = crd.getMetadata().getAnnotations().getOrDefault(Api.SCHEMA_REVISION_ANNOTATION, "");
        return revision.matches("\\d{1,9}") ? Integer.parseInt(revision) : 0;
    }

    private @Nullable CustomResourceDefinition find(String name) {
        return client.apiextensions()
                .v1()
                .customResourceDefinitions()
                .withName(name)
                .get();
    }
}
