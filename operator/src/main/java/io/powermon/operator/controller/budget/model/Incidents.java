package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.IncidentBuilder;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.api.PowerBudgetStatus.UnlistedGroup;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the alerts of one budget's groups into incidents. It starts from the budget's status. */
final class Incidents {

    private static final Comparator<Incident> NEWEST_FIRST =
            comparing(Incident::startTime).reversed();

    /** A PDU can show a peak a whole report interval before the nodes name its pods. */
    private static final Duration LATEST_PODS = Duration.ofMinutes(3);

    /** A Warning that turns Over sooner was only the start of that. */
    private static final Duration SHORTEST_WARNING = Duration.ofMinutes(1);

    private static final double NEAR_PEAK_SHARE = 0.95;
    private static final double CLEARLY_MORE = 1.1;

    private final Workloads workloads;
    private final Map<String, Incident> openByGroup = new TreeMap<>();

    /** The last to end comes first. */
    private final Deque<Incident> ended = new ArrayDeque<>();

    /** The groups whose Warning is only what is left of an Over, until their mean has fallen. */
    private final Set<String> subsiding = new HashSet<>();

    /** The groups that have stayed near their peak since they reached it. */
    private final Set<String> atPeak = new HashSet<>();

    Incidents(@Nullable PowerBudgetStatus status, Workloads workloads) {
        this.workloads = workloads;
        if (status == null) {
            return;
        }
        for (Incident incident : status.incidents()) {
            if (incident.endTime() == null) {
                openByGroup.put(incident.group(), incident);
            } else {
                ended.add(incident);
            }
        }
        status.groups().forEach(group -> resume(UnlistedGroup.of(group, List.of())));
        status.unlistedGroups().forEach(this::resume);
    }

    /** Of an incident that had no room in the status, only the start is known. */
    private void resume(UnlistedGroup group) {
        String start = group.alertTime();
        if (start != null && group.state().isAlert()) {
            openByGroup.computeIfAbsent(
                    group.name(), name -> begun(name, group.state(), start).withLowerBound(true));
        }
    }

    private static Incident begun(String group, State state, String time) {
        return IncidentBuilder.builder()
                .group(group)
                .state(state)
                .startTime(time)
                .peakTime(time)
                .build();
    }

    void update(List<Group> groups, NodeGrouping grouping, Instant now) {
        while (ended.size() > PowerBudgetStatus.MAX_INCIDENTS) {
            ended.removeLast();
        }
        subsiding.retainAll(grouping.groups().keySet());
        List.copyOf(openByGroup.keySet()).stream()
                .filter(name -> !grouping.groups().containsKey(name))
                .forEach(name -> end(name, now));
        for (Group group : groups) {
            Incident open = openByGroup.get(group.name());
            if (open != null && group.state() == State.Over && isWithin(SHORTEST_WARNING, open.startTime(), now)) {
                openByGroup.put(group.name(), open.withState(State.Over));
            } else if (open != null && open.state() != group.state()) {
                end(group.name(), now);
                if (open.state() == State.Over) {
                    subsiding.add(group.name());
                }
            }
            if (subsiding.contains(group.name()) && !isSubsiding(group, grouping.spec())) {
                subsiding.remove(group.name());
            }
            if (group.state().isAlert() && !subsiding.contains(group.name())) {
                Incident last = openByGroup.computeIfAbsent(
                        group.name(), name -> begun(name, group.state(), Api.timestamp(now)));
                openByGroup.put(
                        group.name(),
                        next(last, group, requireNonNull(grouping.groups().get(group.name())), now));
            }
        }
    }

    private static boolean isSubsiding(Group group, PowerBudgetSpec spec) {
        return group.state() == State.Warning
                && !group.hasOnlyLowerBound()
                && Thresholds.of(spec, group.name()).clears(State.Warning, requireNonNullElse(group.watts(), 0L));
    }

    private void end(String group, Instant now) {
        Incident open = requireNonNull(openByGroup.remove(group));
        atPeak.remove(group);
        // The clock may have been set back.
        ended.addFirst(open.withEndTime(Collections.max(List.of(open.startTime(), Api.timestamp(now)))));
    }

    private Incident next(Incident last, Group group, List<NodeState> nodes, Instant now) {
        long watts = requireNonNullElse(group.watts(), 0L);
        long highest = Math.max(watts, requireNonNullElse(group.meanWatts(), 0L));
        if (last.peakWatts() == 0) {
            // An alert that is taken over may rest on a power that is past.
            long restsOn = requireNonNullElse(group.alertWatts(), 0L);
            highest = Math.max(highest, group.state() == State.Over ? restsOn : Math.min(restsOn, group.limitWatts()));
        }
        if (highest > last.peakWatts()) {
            Incident peak = IncidentBuilder.builder(last)
                    .peakWatts(highest)
                    .peakTime(Api.timestamp(now))
                    .limitWatts(group.limitWatts())
                    .lowerBound(group.hasOnlyLowerBound() || (last.peakWatts() == 0 && last.lowerBound()))
                    .build();
            atPeak.add(group.name());
            LargestPods pods = largestOf(nodes);
            return peak.withTopPods(pods.pods())
                    .withTopPodsProblem(
                            watts >= NEAR_PEAK_SHARE * highest
                                    ? pods.problem()
                                    : "the peak is a mean or an earlier reading, and the pods are those of when the group drew %d W"
                                            .formatted(watts));
        } else if (!isWithin(LATEST_PODS, last.peakTime(), now)) {
            return last;
        } else if (watts < NEAR_PEAK_SHARE * last.peakWatts()) {
            atPeak.remove(group.name());
        } else if (atPeak.contains(group.name())) {
            LargestPods pods = largestOf(nodes);
            if (sumOf(pods.pods()) > CLEARLY_MORE * sumOf(last.topPods())) {
                return last.withTopPods(pods.pods()).withTopPodsProblem(pods.problem());
            }
        }
        return last.withTopPods(workloads.addTo(last.topPods()));
    }

    private LargestPods largestOf(List<NodeState> nodes) {
        return LargestPods.of(nodes, PowerBudgetStatus.MAX_TOP_PODS, workloads);
    }

    private static boolean isWithin(Duration span, String timestamp, Instant now) {
        return Api.instant(timestamp)
                .filter(time -> Duration.between(time, now).abs().compareTo(span) <= 0)
                .isPresent();
    }

    private static long sumOf(List<TopPod> pods) {
        return pods.stream().mapToLong(TopPod::watts).sum();
    }

    /** Null if the group has none. */
    @Nullable
    String startOf(String group) {
        Incident open = openByGroup.get(group);
        return open == null ? null : open.startTime();
    }

    /** Those that go on, newest first, and then the last that ended, with all that the last update ended. */
    List<Incident> all() {
        return Stream.concat(openByGroup.values().stream().sorted(NEWEST_FIRST), ended.stream())
                .toList();
    }

    /** Takes them as {@link #all} gives them. */
    static List<Incident> forStatus(List<Incident> all) {
        return all.stream()
                .limit(PowerBudgetStatus.MAX_INCIDENTS)
                .sorted(NEWEST_FIRST)
                .toList();
    }
}
