package io.powermon.operator.controller.daemonset.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.DaemonSetBuilder;
import io.powermon.api.AgentPod;
import io.powermon.api.Api;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.AgentTemplate;
import io.powermon.operator.config.OperatorConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the DaemonSet that a monitor should have. */
public final class AgentDaemonSet {
    static final String CONTAINER = "agent";

    private static final String NAME_PREFIX = "powermon-agent-";
    private static final String HOST_ROOT = "/host";
    private static final String STATE = "/var/lib/powermon";
    private static final String POD_LOGS = "/var/log/pods";
    private static final String PORT = "metrics";

    private final AgentTemplate template;
    private final String image;
    private final String namespace;
    private final boolean accounting;

    public AgentDaemonSet(OperatorConfig config, AgentTemplate template) {
        this.template = template;
        image = config.agentImage();
        namespace = config.namespace();
        accounting = config.ledger().isConfigured();
    }

    public static String nameOf(PowerMonitor monitor) {
        return NAME_PREFIX + monitor.getMetadata().getName();
    }

    /** Empty for a DaemonSet that is no monitor's. */
    public static Optional<String> monitorNameOf(DaemonSet daemonSet) {
        return Optional.of(daemonSet.getMetadata().getName())
                .filter(name -> name.startsWith(NAME_PREFIX))
                .map(name -> name.substring(NAME_PREFIX.length()));
    }

    /** The monitor's among a node's agent pods. One that is ending counts only if there is no other. */
    public static @Nullable Pod podOf(PowerMonitor monitor, List<Pod> podsOfNode) {
        return podsOfNode.stream()
                .filter(pod -> monitor.getMetadata()
                        .getName()
                        .equals(pod.getMetadata().getLabels().get(Api.MONITOR_LABEL)))
                .min(comparing(Pod::isMarkedForDeletion))
                .orElse(null);
    }

    public DaemonSet of(PowerMonitor monitor, IntOrString maxUnavailable) {
        String name = monitor.getMetadata().getName();
        Map<String, String> selector = Map.of("app.kubernetes.io/name", "powermon-agent", Api.MONITOR_LABEL, name);
        Map<String, String> labels = new TreeMap<>(template.labels());
        labels.putAll(selector);
        return new DaemonSetBuilder()
                .withNewMetadata()
                .withName(nameOf(monitor))
                .withNamespace(namespace)
                .withLabels(labels)
                .addNewOwnerReference()
                .withApiVersion(monitor.getApiVersion())
                .withKind(monitor.getKind())
                .withName(name)
                .withUid(monitor.getMetadata().getUid())
                .withController(true)
                .endOwnerReference()
                .endMetadata()
                .withNewSpec()
                .withNewSelector()
                .withMatchLabels(selector)
                .endSelector()
                // No surge, because two agents cannot count on one node.
                .withNewUpdateStrategy()
                .withType("RollingUpdate")
                .withNewRollingUpdate()
                .withMaxUnavailable(maxUnavailable)
                .withMaxSurge(new IntOrString(0))
                .endRollingUpdate()
                .endUpdateStrategy()
                .withNewTemplate()
                .withNewMetadata()
                .withLabels(labels)
                .withAnnotations(template.annotations())
                .endMetadata()
                .withSpec(pod(name, monitor.getSpec().agent()))
                .endTemplate()
                .endSpec()
                .build();
    }

    private PodSpec pod(String monitor, AgentPod overrides) {
        return new PodSpecBuilder()
                .withNodeSelector(Map.of(Api.MONITOR_LABEL, monitor))
                .withServiceAccountName(template.serviceAccountName())
                .withImagePullSecrets(template.imagePullSecrets())
                .withPriorityClassName(requireNonNullElse(overrides.priorityClassName(), template.priorityClassName()))
                .withTolerations(tolerations(overrides.tolerations()))
                .withEnableServiceLinks(false)
                .withTerminationGracePeriodSeconds(10L)
                .withContainers(container(overrides))
                .addAllToContainers(template.extraContainers())
                // The whole of /sys, because /sys/class holds only links. The whole of /dev, because devices come and
                // go.
                .withVolumes(
                        hostPath("sys", "/sys", "Directory"),
                        hostPath("proc", "/proc", "Directory"),
                        hostPath("dev", "/dev", "Directory"),
                        hostPath("state", template.stateDirectory(), "DirectoryOrCreate"),
                        new VolumeBuilder()
                                .withName("tmp")
                                .withNewEmptyDir()
                                .withMedium("Memory")
                                .withSizeLimit(new Quantity("8Mi"))
                                .endEmptyDir()
                                .build())
                // The names of its folders are the pods' names.
                .addAllToVolumes(
                        readsPodNames(overrides)
                                ? List.of(hostPath("pod-logs", POD_LOGS, "DirectoryOrCreate"))
                                : List.of())
                .addAllToVolumes(template.extraVolumes())
                .build();
    }

    private Container container(AgentPod overrides) {
        return new ContainerBuilder()
                .withName(CONTAINER)
                .withImage(image)
                .withImagePullPolicy(template.imagePullPolicy())
                .withArgs(
                        "run",
                        "--host-root=" + HOST_ROOT,
                        "--state-dir=" + STATE,
                        "--log-level=" + template.logLevel(),
                        "--log-format=" + template.logFormat())
                .withEnv(fromPod("NODE_NAME", "spec.nodeName"), fromPod("POD_UID", "metadata.uid"))
                .addAllToEnv(switchedOn("POD_METRICS", podMetrics(overrides)))
                .addAllToEnv(switchedOn("TENANT_METRICS", template.tenantMetrics()))
                .addAllToEnv(template.extraEnv())
                .addNewPort()
                .withName(PORT)
                .withContainerPort(9747)
                .endPort()
                .withStartupProbe(probe("/livez", 2, 60))
                .withLivenessProbe(probe("/livez", 30, 3))
                .withReadinessProbe(probe("/readyz", 10, 3))
                .withResources(resources(overrides.resources()))
                .withNewSecurityContext()
                .withPrivileged(true)
                .withRunAsUser(0L)
                .withReadOnlyRootFilesystem(true)
                .endSecurityContext()
                .withVolumeMounts(
                        mount("sys", HOST_ROOT + "/sys", true),
                        mount("proc", HOST_ROOT + "/proc", true),
                        mount("dev", HOST_ROOT + "/dev", true),
                        mount("state", STATE, false),
                        mount("tmp", "/tmp", false))
                .addAllToVolumeMounts(
                        readsPodNames(overrides) ? List.of(mount("pod-logs", HOST_ROOT + POD_LOGS, true)) : List.of())
                .addAllToVolumeMounts(template.extraVolumeMounts())
                .build();
    }

    private boolean podMetrics(AgentPod overrides) {
        return overrides.podMetrics() == null
                ? template.podMetrics()
                : overrides.podMetrics() == AgentPod.PodMetrics.Enabled;
    }

    private boolean readsPodNames(AgentPod overrides) {
        return accounting || podMetrics(overrides);
    }

    private static List<io.fabric8.kubernetes.api.model.Toleration> tolerations(
            @Nullable List<AgentPod.Toleration> given) {
        if (given == null) {
            return List.of(new TolerationBuilder().withOperator("Exists").build());
        }
        var ofBudgets = new TolerationBuilder()
                .withKey(Api.BUDGET_TAINT)
                .withOperator("Exists")
                .build();
        return Stream.concat(
                        given.stream()
                                .map(one -> new TolerationBuilder()
                                        .withKey(one.key())
                                        .withOperator(one.operator())
                                        .withValue(one.value())
                                        .withEffect(one.effect())
                                        .withTolerationSeconds(one.tolerationSeconds())
                                        .build()),
                        Stream.of(ofBudgets))
                .toList();
    }

    private ResourceRequirements resources(AgentPod.@Nullable Resources given) {
        return new ResourceRequirementsBuilder()
                .withRequests(override(template.resources().getRequests(), given == null ? null : given.requests()))
                .withLimits(override(template.resources().getLimits(), given == null ? null : given.limits()))
                .build();
    }

    private static Map<String, Quantity> override(Map<String, Quantity> defaults, AgentPod.@Nullable Amounts given) {
        Map<String, Quantity> amounts = new TreeMap<>(defaults);
        if (given != null && given.cpu() != null) {
            amounts.put("cpu", given.cpu());
        }
        if (given != null && given.memory() != null) {
            amounts.put("memory", given.memory());
        }
        return amounts;
    }

    /** Not a flag, which an older agent would refuse. */
    private static List<EnvVar> switchedOn(String name, boolean on) {
        return on ? List.of(new EnvVar(name, "true", null)) : List.of();
    }

    private static EnvVar fromPod(String name, String field) {
        return new EnvVarBuilder()
                .withName(name)
                .withNewValueFrom()
                .withNewFieldRef()
                .withApiVersion("v1")
                .withFieldPath(field)
                .endFieldRef()
                .endValueFrom()
                .build();
    }

    private static Probe probe(String path, int periodSeconds, int failures) {
        return new ProbeBuilder()
                .withNewHttpGet()
                .withPath(path)
                .withPort(new IntOrString(PORT))
                .endHttpGet()
                .withPeriodSeconds(periodSeconds)
                .withTimeoutSeconds(5)
                .withFailureThreshold(failures)
                .build();
    }

    private static Volume hostPath(String name, String path, String type) {
        return new VolumeBuilder().withName(name).withNewHostPath(path, type).build();
    }

    private static VolumeMount mount(String name, String path, boolean readOnly) {
        return new VolumeMountBuilder()
                .withName(name)
                .withMountPath(path)
                .withReadOnly(readOnly)
                .build();
    }
}
