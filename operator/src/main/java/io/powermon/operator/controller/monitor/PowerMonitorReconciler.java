package io.powermon.operator.controller.monitor;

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
import io.powermon.operator.accounting.LedgerController;
import io.powermon.operator.controller.daemonset.DaemonSetReconciler;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.monitor.model.Blocker;
import io.powermon.operator.controller.monitor.model.MonitorStatusBuilder;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.controller.sync.Ticks;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.InstalledCrds;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.StatusPublisher;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Keeps a monitor's DaemonSet and status. Reports do not trigger it: it comes round every 2 s and reads the
 * latest sweep, so its cost is bounded however many nodes report.
 */
@ControllerConfiguration(name = "powermonitor")
public class PowerMonitorReconciler implements Reconciler<PowerMonitor> {
    private static final Duration PERIOD = Duration.ofSeconds(2);

    private final NodeSyncLoop syncLoop;
    private final DaemonSetReconciler daemonSets;
    private final ClusterCache cache;
    private final InstalledCrds crds;
    private final StatusPublisher statuses;
    private final Events events;
    private final LedgerController accounting;
    private final Counter reconciles;
    private final AtomicBoolean clashAnnounced = new AtomicBoolean();
    private final Set<String> pressureAnnounced = ConcurrentHashMap.newKeySet();

    PowerMonitorReconciler(
            NodeSyncLoop syncLoop,
            DaemonSetReconciler daemonSets,
            ClusterCache cache,
            InstalledCrds crds,
            StatusPublisher statuses,
            Events events,
            LedgerController accounting,
            MeterRegistry registry) {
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
        return List.of(new Ticks<>(context, PERIOD));
    }

    @Override
    public UpdateControl<PowerMonitor> reconcile(PowerMonitor monitor, Context<PowerMonitor> context) {
        SyncResult pass = syncLoop.latest().orElse(null);
        InstalledCrds.Finding installed = crds.finding().orElse(null);
        List<NodeState> nodes =
                pass == null ? null : pass.fleet().membersOf(monitor).orElse(null);
        if (pass == null || installed == null || nodes == null) {
            syncLoop.whyNoResult().ifPresent(cause -> expire(monitor, cause));
            return UpdateControl.noUpdate();
        }
        if (installed.clash().isPresent() && !clashAnnounced.getAndSet(true)) {
            events.warning(monitor, "KindClash", installed.clash().get());
        }

        Optional<Blocker> blocker = monitor.unreadableSpec()
                .map(problem -> new Blocker(
                        "UnreadableSpec",
                        "this operator cannot read the spec, and leaves the agents as they are: " + problem))
                .or(() -> installed.outdated().map(remedy -> new Blocker("CrdsOutdated", remedy)))
                .or(() -> daemonSets.reconcile(monitor).map(refusal -> new Blocker("DaemonSetRefused", refusal)));
        NodeFindings findings = NodeFindings.of(
                nodes, pass.verdicts(), accounting.nodeProblems(), cache.podRefusal(AgentDaemonSet.nameOf(monitor)));
        PowerMonitorStatus status = new MonitorStatusBuilder(monitor, nodes, findings, blocker, accounting.health())
                .status(pass.fleet().intervalSeconds(), installed.missing(), pass.time());
        reconciles.increment();
        announcePressure(monitor, status);
        statuses.offer(monitor, status, MonitorStatusBuilder.change(monitor.getStatus(), status), Duration.ZERO);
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
                current -> MonitorStatusBuilder.unconfirmed(current, cause + remedy, Instant.now()));
    }

    /** Once, though the status that shows it may wait in the queue for several passes. */
    private void announcePressure(PowerMonitor monitor, PowerMonitorStatus next) {
        Function<PowerMonitorStatus, Optional<Condition>> raised =
                status -> status.condition(MonitorStatusBuilder.IPMI_PRESSURE)
                        .filter(condition -> condition.status().equals("True"));
        Optional<Condition> newlyRaised = raised.apply(next)
                .filter(condition ->
                        Optional.ofNullable(monitor.getStatus()).flatMap(raised).isEmpty());
        if (newlyRaised.isEmpty()) {
            pressureAnnounced.remove(monitor.getMetadata().getUid());
        } else if (pressureAnnounced.add(monitor.getMetadata().getUid())) {
            events.warning(
                    monitor,
                    MonitorStatusBuilder.IPMI_PRESSURE,
                    newlyRaised.get().message());
        }
    }
}
