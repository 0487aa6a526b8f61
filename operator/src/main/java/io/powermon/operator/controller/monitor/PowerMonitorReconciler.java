package io.powermon.operator.controller.monitor;

import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.powermon.api.Condition;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.operator.controller.daemonset.DaemonSetEventSource;
import io.powermon.operator.controller.daemonset.DaemonSetReconciler;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.monitor.model.Blocker;
import io.powermon.operator.controller.monitor.model.MonitorConditions;
import io.powermon.operator.controller.monitor.model.MonitorStatusBuilder;
import io.powermon.operator.controller.monitor.model.MonitorStatusDiff;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.monitor.model.Rollout;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.ReconcileTriggers;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.InstalledCrds;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.StatusPublisher;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Writes a monitor's status and Events from the latest node pass, and keeps its DaemonSet as the spec asks. Every
 * second pass triggers it, as does a change to the monitor's spec or its DaemonSet.
 */
@ControllerConfiguration(name = "powermonitor")
public class PowerMonitorReconciler implements Reconciler<PowerMonitor> {
    /** Skips every other pass, since a reconcile goes over all of the monitor's nodes. */
    private static final Duration LEAST_GAP = Duration.ofMillis(1500);

    private final NodeSyncLoop syncLoop;
    private final DaemonSetReconciler daemonSets;
    private final ClusterCache cache;
    private final InstalledCrds crds;
    private final StatusPublisher statuses;
    private final Events events;
    private final AccountingStatus accounting;
    private final Counter reconciles;
    private final ReconcileTriggers triggers;
    private final OperatorClock clock;
    private final AtomicBoolean clashAnnounced = new AtomicBoolean();
    private final Set<String> pressureAnnounced = ConcurrentHashMap.newKeySet();

    PowerMonitorReconciler(
            NodeSyncLoop syncLoop,
            DaemonSetReconciler daemonSets,
            ClusterCache cache,
            InstalledCrds crds,
            StatusPublisher statuses,
            Events events,
            AccountingStatus accounting,
            MeterRegistry registry,
            ReconcileTriggers triggers,
            OperatorClock clock) {
        this.clock = clock;
        this.triggers = triggers;
        reconciles = Counter.builder("powermon_operator_reconciles")
                .description("Completed reconciles of PowerMonitors.")
                .register(registry);
        this.syncLoop = syncLoop;
        this.daemonSets = daemonSets;
        this.cache = cache;
        this.crds = crds;
        this.statuses = statuses;
        this.events = events;
        this.accounting = accounting;
    }

    @Override
    public List<EventSource<?, PowerMonitor>> prepareEventSources(EventSourceContext<PowerMonitor> context) {
        return List.of(
                cache.shareMonitors(context),
                triggers.afterEachPass(context, LEAST_GAP),
                new DaemonSetEventSource(cache));
    }

    @Override
    public UpdateControl<PowerMonitor> reconcile(PowerMonitor monitor, Context<PowerMonitor> context) {
        SyncResult pass = syncLoop.latest().orElse(null);
        InstalledCrds.Finding installed = crds.finding().orElse(null);
        List<NodeState> nodes =
                pass == null ? null : pass.fleet().nodesOf(monitor).orElse(null);
        if (pass == null || installed == null || nodes == null) {
            syncLoop.whyNoResult().ifPresent(cause -> expire(monitor, cause));
            return UpdateControl.noUpdate();
        }
        if (installed.clash().isPresent() && !clashAnnounced.getAndSet(true)) {
            events.warning(monitor, "KindClash", installed.clash().get());
        }

        DaemonSet live = context.getSecondaryResource(DaemonSet.class).orElse(null);
        Optional<Blocker> blocker = monitor.unreadableSpec()
                .map(problem -> new Blocker(
                        "UnreadableSpec",
                        "this operator cannot read the spec, and leaves the agents as they are: " + problem))
                .or(() -> installed.outdated().map(remedy -> new Blocker("CrdsOutdated", remedy)))
                .or(() -> daemonSets
                        .reconcile(monitor, Rollout.maxUnavailable(nodes), live)
                        .map(refusal -> new Blocker("DaemonSetRefused", refusal)));
        NodeFindings findings = NodeFindings.of(
                nodes,
                pass.restartDecisions(),
                accounting.nodeProblems(),
                cache.podRefusal(AgentDaemonSet.nameOf(monitor)));
        PowerMonitorStatus status = new MonitorStatusBuilder(monitor, nodes, findings, blocker, accounting.health())
                .status(pass.fleet().intervalSeconds(), installed.missing(), pass.time());
        reconciles.increment();
        announcePressure(monitor, status);
        statuses.offer(monitor, status, MonitorStatusDiff.between(monitor.getStatus(), status), Duration.ZERO);
        return UpdateControl.noUpdate();
    }

    private void expire(PowerMonitor monitor, String cause) {
        String remedy = crds.finding()
                .flatMap(InstalledCrds.Finding::missing)
                .map(missing -> ". Also, " + missing)
                .orElse("");
        statuses.expire(
                monitor,
                PowerMonitorStatus::updateTime,
                current -> MonitorStatusBuilder.unconfirmed(current, cause + remedy, clock.instant()));
    }

    /** Once, though the status that shows it may wait in the queue for several passes. */
    private void announcePressure(PowerMonitor monitor, PowerMonitorStatus next) {
        Function<PowerMonitorStatus, Optional<Condition>> raised =
                status -> status.condition(MonitorConditions.IPMI_PRESSURE)
                        .filter(condition -> condition.status().equals("True"));
        Optional<Condition> newlyRaised = raised.apply(next)
                .filter(condition ->
                        Optional.ofNullable(monitor.getStatus()).flatMap(raised).isEmpty());
        if (newlyRaised.isEmpty()) {
            pressureAnnounced.remove(monitor.getMetadata().getUid());
        } else if (pressureAnnounced.add(monitor.getMetadata().getUid())) {
            events.warning(
                    monitor, MonitorConditions.IPMI_PRESSURE, newlyRaised.get().message());
        }
    }
}
