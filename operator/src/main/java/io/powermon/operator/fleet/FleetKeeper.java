package io.powermon.operator.fleet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.cluster.ApiErrors;
import io.powermon.operator.cluster.ClusterCache;
import io.powermon.operator.rollout.AgentDaemonSet;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Surveys the nodes, and brings their labels and NodePowers into line as fast as the write budget allows. */
public final class FleetKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(FleetKeeper.class);

    /** A node whose writes are refused must not use up the others' budget. */
    private static final long REFUSAL_PAUSE_NANOS = Duration.ofSeconds(20).toNanos();

    private final ClusterCache cache;
    private final NodeWriter writer;
    private final WritePace pace;
    private final Receipts receipts;
    private final int writesPerSecond;
    private final Freshness freshness = new Freshness();
    private final Map<String, Refusal> refusals = new HashMap<>();
    private final Roster roster;

    /** The nodes whose objects may need a write. */
    private final Set<String> unchecked = new TreeSet<>();

    private Set<String> express = Set.of();
    private int intervalSeconds;

    private record Refusal(String message, long atNanos) {}

    public FleetKeeper(ClusterCache cache, NodeWriter writer, WritePace pace, Receipts receipts, int writesPerSecond) {
        this.cache = cache;
        this.writer = writer;
        this.pace = pace;
        this.receipts = receipts;
        this.writesPerSecond = writesPerSecond;
        roster = new Roster(
                cache,
                freshness,
                node -> Optional.ofNullable(refusals.get(node))
                        .map(Refusal::message)
                        .orElse(null));
    }

    /** Only reads, so a standby does it too. */
    public Fleet survey(long sightNanos, long nowNanos) {
        List<PowerMonitor> monitors = cache.monitors();
        Set<String> deployed = monitors.stream()
                .map(AgentDaemonSet::nameOf)
                .filter(name -> cache.daemonSet(name) != null)
                .collect(toSet());
        var assignment = new Assignment(monitors, monitor -> deployed.contains(AgentDaemonSet.nameOf(monitor)));
        for (String name : roster.update(assignment, sightNanos, nowNanos)) {
            if (roster.member(name) == null) {
                refusals.remove(name);
                receipts.forget(name);
                unchecked.remove(name);
            } else {
                unchecked.add(name);
            }
        }
        List<Member> members = roster.members();
        updateInterval(members);
        return new Fleet(members, monitors, intervalSeconds);
    }

    private void updateInterval(List<Member> members) {
        if (intervalSeconds == 0) {
            // Going on from what the last leader chose keeps the hysteresis across a restart.
            intervalSeconds = members.stream()
                    .mapToInt(member -> requireNonNullElse(member.spec().fleetIntervalSeconds(), 1))
                    .max()
                    .orElse(1);
        }
        int monitored = (int)
                members.stream().filter(member -> member.monitor() != null).count();
        int needed = FleetInterval.seconds(monitored, writesPerSecond, intervalSeconds);
        if (needed != intervalSeconds) {
            intervalSeconds = needed;
            members.forEach(member -> unchecked.add(member.name()));
        }
    }

    /** Returns false if the survey turned out to be wrong about some node's silence. */
    public boolean markSilentNodes(Fleet fleet, long nowNanos) {
        boolean confirmed = true;
        for (Member member : fleet.nodes()) {
            if (member.standing() != Standing.STALE) {
                continue;
            }
            NodePower power = member.power();
            NodePowerStatus report = member.report();
            if (power == null
                    || report == null
                    || member.monitor() == null
                    || report.state() == NodePowerStatus.State.Stale) {
                continue;
            }
            String reason = "no report for over %d s; check the node and its agent pod"
                    .formatted(Freshness.patience(member.spec(), report).toSeconds());
            if (attempt(member, nowNanos, () -> writer.retire(power, NodePowerStatus.State.Stale, reason))
                    == Outcome.RACED) {
                freshness.extend(member.name(), nowNanos);
                roster.touch(member.name());
                confirmed = false;
            }
        }
        return confirmed;
    }

    /** The nodes in {@code chosen} are to be express, and get their writes first, in that order. */
    public void assign(Set<String> chosen, Instant now, long nowNanos) {
        express.stream().filter(name -> !chosen.contains(name)).forEach(unchecked::add);
        chosen.stream().filter(name -> !express.contains(name)).forEach(unchecked::add);
        express = chosen;
        Stream.concat(
                        chosen.stream().filter(unchecked::contains),
                        unchecked.stream().filter(name -> !chosen.contains(name)))
                .toList()
                .forEach(name -> {
                    Member member = roster.member(name);
                    if (member == null || bringIntoLine(member, now, nowNanos)) {
                        unchecked.remove(name);
                    }
                });
    }

    /** Returns true if there was nothing to do. */
    private boolean bringIntoLine(Member member, Instant now, long nowNanos) {
        NodePower power = member.power();
        NodePowerSpec wanted = receipts.addTo(
                Assignment.specFor(
                        member.monitor(), member.spec(), intervalSeconds, express.contains(member.name()), now),
                member);
        boolean specIsRight = power == null
                ? member.monitor() == null
                : wanted.equals(member.spec()) && power.unreadableSpec().isEmpty() && isOwnedByNode(power, member);
        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        if (!specIsRight
                && attempt(member, nowNanos, () -> cache.wrote(writer.writeSpec(member, wanted))) != Outcome.WRITTEN) {
            return false;
        }
        String monitor =
                member.monitor() == null ? null : member.monitor().getMetadata().getName();
        NodePowerStatus report = member.report();
        if (!Objects.equals(monitor, member.labels().get(Api.MONITOR_LABEL))) {
            attempt(member, nowNanos, () -> writer.label(member.node(), monitor));
        } else if (specIsRight
                && monitor == null
                && power != null
                && report != null
                && report.state() != NodePowerStatus.State.Unmonitored) {
            attempt(
                    member,
                    nowNanos,
                    () -> writer.retire(power, NodePowerStatus.State.Unmonitored, "no monitor selects this node"));
        } else {
            if (member.standing() != Standing.STALE) {
                clearRefusal(member);
            }
            return specIsRight;
        }
        return false;
    }

    private void clearRefusal(Member member) {
        if (refusals.remove(member.name()) != null) {
            roster.touch(member.name());
        }
    }

    private static boolean isOwnedByNode(NodePower power, Member member) {
        List<OwnerReference> owners = power.getMetadata().getOwnerReferences();
        return owners.size() == 1
                && owners.get(0).getUid().equals(member.node().getMetadata().getUid());
    }

    private enum Outcome {
        WRITTEN,
        POSTPONED,
        RACED
    }

    private Outcome attempt(Member member, long nowNanos, Runnable write) {
        Refusal last = refusals.get(member.name());
        if ((last != null && nowNanos - last.atNanos < REFUSAL_PAUSE_NANOS) || !pace.tryTake(1)) {
            return Outcome.POSTPONED;
        }
        try {
            write.run();
            clearRefusal(member);
            return Outcome.WRITTEN;
        } catch (KubernetesClientException e) {
            if (ApiErrors.isRace(e)) {
                return Outcome.RACED;
            }
            if (e.getCode() <= 0) {
                pace.drain(); // no answer at all, so the rest of this pass would only wait too
            }
            roster.touch(member.name());
            if (refusals.put(member.name(), new Refusal(ApiErrors.message(e), nowNanos)) == null) {
                LOG.warn("cannot write for node {}: {}", member.name(), ApiErrors.message(e));
            }
            return Outcome.POSTPONED;
        }
    }
}
