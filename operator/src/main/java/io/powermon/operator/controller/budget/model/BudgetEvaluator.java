package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.Api;
import io.powermon.api.GroupBuilder;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.PduDoubt;
import io.powermon.api.UnlistedGroupBuilder;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Compares the nodes' power with each budget, and returns a {@link BudgetEvaluation} for each. Between passes it
 * remembers the alerts, the running hold times, the peaks, the incidents and the recent power. A new one starts from the budgets' statuses.
 */
public final class BudgetEvaluator {

    public static final Comparator<Group> WORST_FIRST = comparing(Group::state)
            .thenComparing(group -> requireNonNullElse(group.pendingState(), group.state()))
            .thenComparingDouble(group -> -requireNonNullElse(group.watts(), 0L) / (double) group.limitWatts())
            .thenComparing(Group::name);

    private final Map<String, PreviousPass> byBudgetUid = new HashMap<>();
    private final Workloads workloads;
    private @Nullable PowerSums sums;

    private record PreviousPass(
            NodeGrouping grouping,
            Map<String, GroupEvaluation> groups,
            LostFeeds lost,
            Incidents incidents,
            HeldGroups held) {}

    public BudgetEvaluator(Workloads workloads) {
        this.workloads = workloads;
    }

    /** Returns the evaluations by the budget's name. A budget whose spec cannot be read has no groups. {@code pdus} are by budget and group. */
    public Map<String, BudgetEvaluation> evaluate(
            List<PowerBudget> budgets,
            List<NodeState> nodes,
            Map<String, Map<String, List<Pdu>>> pdus,
            Instant now,
            long nowNanos) {
        Map<String, NodeGrouping> groupings = new HashMap<>();
        List<Feed> feeds = new ArrayList<>();
        Duration longestWindow = Duration.ZERO;
        for (PowerBudget budget : budgets) {
            PowerBudgetSpec spec = budget.getSpec();
            if (spec != null) {
                PreviousPass known = byBudgetUid.get(budget.getMetadata().getUid());
                NodeGrouping grouping = NodeGrouping.of(spec, nodes, known == null ? null : known.grouping);
                String name = budget.getMetadata().getName();
                groupings.put(name, grouping);
                feeds.addAll(grouping.feeds(name, pdus.getOrDefault(name, Map.of())));
                longestWindow = Collections.max(List.of(longestWindow, Thresholds.meanWindow(spec)));
            }
        }
        var allFeeds = new Feeds(feeds);
        Map<String, List<Pdu>> listed = new HashMap<>();
        pdus.forEach((budget, byGroup) -> putByFeedName(listed, budget, byGroup));
        Map<String, LostFeeds> lostByBudget = new HashMap<>();
        Map<String, List<Pdu>> lostPdus = new HashMap<>();
        Map<String, Long> resumedDisproofs = new HashMap<>();
        for (PowerBudget budget : budgets) {
            String name = budget.getMetadata().getName();
            NodeGrouping grouping = groupings.get(name);
            if (grouping != null) {
                LostFeeds lost = earlierLostFeeds(budget).next(grouping, allFeeds, listed);
                lostByBudget.put(name, lost);
                putByFeedName(lostPdus, name, lost.pdusByGroup());
                putByFeedName(resumedDisproofs, name, disproofsToResume(budget));
            }
        }
        sums = new PowerSums(allFeeds, lostPdus, resumedDisproofs, longestWindow, nowNanos, sums);

        Map<String, BudgetEvaluation> evaluations = new HashMap<>();
        for (PowerBudget budget : budgets) {
            String name = budget.getMetadata().getName();
            NodeGrouping grouping = groupings.get(name);
            evaluations.put(
                    name,
                    grouping == null
                            ? BudgetEvaluation.withoutGroups(budget, now)
                            : evaluate(
                                    budget,
                                    grouping,
                                    pdus.getOrDefault(name, Map.of()),
                                    requireNonNull(lostByBudget.get(name)),
                                    sums,
                                    new Moment(now, nowNanos)));
        }
        byBudgetUid
                .keySet()
                .retainAll(budgets.stream()
                        .map(budget -> budget.getMetadata().getUid())
                        .collect(toSet()));
        return evaluations;
    }

    private static <T> void putByFeedName(Map<String, T> byFeedName, String budget, Map<String, T> byGroup) {
        byGroup.forEach((group, value) -> byFeedName.put(Feed.nameOf(budget, group), value));
    }

    /** A new selection makes new groups, which have lost nothing. */
    private LostFeeds earlierLostFeeds(PowerBudget budget) {
        PreviousPass known = byBudgetUid.get(budget.getMetadata().getUid());
        if (known != null) {
            return known.grouping.selectsLike(budget.getSpec()) ? known.lost : new LostFeeds();
        }
        PowerBudgetStatus status = budget.getStatus();
        return status != null && BudgetEvaluation.selectionOf(budget.getSpec()).equals(status.selection())
                ? LostFeeds.resumed(status.pduDoubts())
                : new LostFeeds();
    }

    private Map<String, Long> disproofsToResume(PowerBudget budget) {
        Map<String, Long> byGroup = new HashMap<>();
        if (budget.getStatus() != null
                && !byBudgetUid.containsKey(budget.getMetadata().getUid())) {
            for (PduDoubt doubt : budget.getStatus().pduDoubts()) {
                if (doubt.disprovedByWatts() != null) {
                    byGroup.put(doubt.group(), doubt.disprovedByWatts());
                }
            }
        }
        return byGroup;
    }

    private BudgetEvaluation evaluate(
            PowerBudget budget,
            NodeGrouping grouping,
            Map<String, List<Pdu>> ownPdus,
            LostFeeds lost,
            PowerSums powers,
            Moment now) {
        PowerBudgetSpec spec = budget.getSpec();
        PreviousPass known = byBudgetUid.get(budget.getMetadata().getUid());
        Map<String, GroupEvaluation> before = known == null
                ? fromStatus(budget)
                : known.grouping.selectsLike(spec) ? known.groups : withoutPeaks(known.groups);
        Map<String, List<Pdu>> pdusByGroup = new TreeMap<>(ownPdus);
        Map<String, GroupEvaluation> after = new HashMap<>();
        Set<String> unconfirmed = new HashSet<>();
        List<PduDoubt> doubts = new ArrayList<>(lost.doubts());
        grouping.groups().forEach((name, nodes) -> {
            String feedName = Feed.nameOf(budget.getMetadata().getName(), name);
            GroupPower power = powers.ofGroup(
                    feedName, nodes, grouping.unlabelled(), spec.overheadWattsOf(name), Thresholds.meanWindow(spec));
            powers.disprovedBy(feedName).ifPresent(watts -> doubts.add(new PduDoubt(name, watts, null, null)));
            if (!power.sum().pdus().isEmpty()) {
                pdusByGroup.put(name, power.sum().pdus());
            }
            if (power.sum().unconfirmed() > 0) {
                unconfirmed.add(name);
            }
            GroupEvaluation last = before.get(name);
            after.put(name, last == null ? GroupEvaluation.first(name, power, spec, now) : last.next(power, spec, now));
        });
        List<Group> judged = after.values().stream()
                .map(GroupEvaluation::group)
                .sorted(WORST_FIRST)
                .toList();
        Incidents incidents = known == null ? new Incidents(budget.getStatus(), workloads) : known.incidents;
        incidents.update(judged, grouping, now.time());
        List<Group> groups = withPodsAndTaints(judged, grouping, incidents);
        HeldGroups held = (known == null ? HeldGroups.NONE : known.held).next(budget, groups, grouping.groups());
        var evaluation = new BudgetEvaluation(
                budget,
                groups,
                grouping.groups(),
                pdusByGroup,
                unconfirmed,
                doubts,
                grouping.unlabelled().size(),
                incidents.all(),
                held,
                after.values().stream()
                        .map(group -> requireNonNull(group.confirmed()))
                        .min(Comparator.naturalOrder())
                        .orElse(now.time()));
        before.forEach((name, last) -> {
            if (!after.containsKey(name)) {
                last.whileEmpty(now.time()).ifPresent(kept -> after.put(name, kept));
            }
        });
        byBudgetUid.put(budget.getMetadata().getUid(), new PreviousPass(grouping, after, lost, incidents, held));
        return evaluation;
    }

    /** Only the groups that the status lists get their pods. */
    private List<Group> withPodsAndTaints(List<Group> worstFirst, NodeGrouping grouping, Incidents incidents) {
        List<Group> groups = new ArrayList<>(worstFirst.size());
        for (Group group : worstFirst) {
            List<NodeState> nodes = requireNonNull(grouping.groups().get(group.name()));
            LargestPods largest = LargestPods.of(
                    groups.size() < PowerBudgetStatus.LISTED_GROUPS ? nodes : List.of(),
                    PowerBudgetStatus.MAX_TOP_PODS,
                    workloads);
            groups.add(GroupBuilder.builder(group)
                    .alertTime(incidents.startOf(group.name()))
                    .topPods(largest.pods())
                    .topPodsProblem(largest.problem())
                    .taintedNodes((int)
                            nodes.stream().filter(node -> node.taint() != null).count())
                    .build());
        }
        return groups;
    }

    private static Map<String, GroupEvaluation> fromStatus(PowerBudget budget) {
        PowerBudgetStatus status = budget.getStatus();
        if (status == null) {
            return Map.of();
        }
        Instant confirmed = Api.instant(status.updateTime()).orElse(null);
        Map<String, GroupEvaluation> groups = new HashMap<>();
        status.unlistedGroups().forEach(group -> groups.put(group.name(), GroupEvaluation.resumed(group)));
        for (Group group : status.groups()) {
            groups.put(
                    group.name(),
                    hasFalsePeak(budget, group)
                            ? GroupEvaluation.resumed(UnlistedGroupBuilder.builder()
                                    .name(group.name())
                                    .state(group.state())
                                    .build())
                            : GroupEvaluation.resumed(group, confirmed));
        }
        return status.selection() == null || status.selection().equals(BudgetEvaluation.selectionOf(budget.getSpec()))
                ? groups
                : withoutPeaks(groups);
    }

    /** An operator that writes no selection ignores {@code selector}, and sums any reading, however large. */
    private static boolean hasFalsePeak(PowerBudget budget, Group group) {
        return budget.getStatus().selection() == null
                && (budget.getSpec().selector() != null
                        || requireNonNullElse(group.peakWatts(), 0L) > (long) Api.MAX_NODE_WATTS * group.nodes());
    }

    /** For groups that now have other nodes. Their alerts stay until the new nodes disprove them. */
    private static Map<String, GroupEvaluation> withoutPeaks(Map<String, GroupEvaluation> groups) {
        return groups.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, group -> group.getValue().withoutPeak()));
    }
}
