package io.powermon.operator.controller.budget.model;

import static java.util.stream.Collectors.joining;

import io.powermon.api.Api;
import io.powermon.api.Conditions;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Says in a budget's conditions what its taint does. */
final class TaintConditions {

    static final String TAINTED = "Tainted";
    static final String TAINT_LIMITED = "TaintLimited";
    static final String NOTHING_HELD = "NothingHeld";

    private static final int NAMED_GROUPS = 3;

    private TaintConditions() {}

    static void add(Conditions conditions, BudgetEvaluation evaluation) {
        PowerBudgetSpec.Taint taint = evaluation.budget().getSpec().taint();
        HeldGroups groups = evaluation.heldGroups();
        Set<String> held = Set.copyOf(groups.held());
        boolean holds = taint != null && !taint.dryRun() && !held.isEmpty();
        List<Group> leftover = evaluation.groups().stream()
                .filter(group -> group.taintedNodes() > 0 && !(holds && held.contains(group.name())))
                .filter(group ->
                        HeldGroups.countTainted(evaluation.budget(), group.name(), evaluation.nodesOf(group)) > 0)
                .toList();
        List<String> parts = new ArrayList<>();
        if (taint != null && !held.isEmpty()) {
            parts.add(describeHeld(evaluation, taint, held));
        }
        if (!leftover.isEmpty()) {
            parts.add(
                    "the taint is still on %s of %s; a few are released at a time, but none of a group that is Unknown until it is known, or spec.taint is removed"
                            .formatted(
                                    count(leftover.stream()
                                            .mapToInt(Group::taintedNodes)
                                            .sum()),
                                    names(
                                            evaluation,
                                            leftover.stream().map(Group::name).toList())));
        }
        if (taint != null || !parts.isEmpty()) {
            conditions.set(
                    TAINTED,
                    holds || !leftover.isEmpty(),
                    holds ? "Held" : !leftover.isEmpty() ? "Releasing" : held.isEmpty() ? NOTHING_HELD : "DryRun",
                    parts.isEmpty() ? "no group has an alert that calls for the taint" : String.join("; ", parts));
        }
        if (taint != null) {
            boolean binds = !groups.limited().isEmpty();
            String room = "maxNodesPercent allows %s, or one group".formatted(count(groups.mostNodes()));
            conditions.set(
                    TAINT_LIMITED,
                    binds,
                    binds ? "MaxNodesPercent" : "NotReached",
                    binds ? room + ", so new work is not held back on " + names(evaluation, groups.limited()) : room);
        }
    }

    private static String describeHeld(BudgetEvaluation evaluation, PowerBudgetSpec.Taint taint, Set<String> held) {
        List<Group> groups = evaluation.groups().stream()
                .filter(group -> held.contains(group.name()))
                .toList();
        int nodes = groups.stream().mapToInt(Group::nodes).sum();
        int tainted = groups.stream().mapToInt(Group::taintedNodes).sum();
        String subject = "%s of %s"
                .formatted(
                        count(nodes), names(evaluation, evaluation.heldGroups().held()));
        if (taint.dryRun()) {
            return "dry run: the %s would get the taint %s".formatted(subject, textOf(taint));
        }
        return tainted == nodes
                ? "the taint %s is on the %s".formatted(textOf(taint), subject)
                : "the taint %s is on %d of the %s so far; if that lasts, see their TaintRefused Events"
                        .formatted(textOf(taint), tainted, subject);
    }

    private static String count(int nodes) {
        return nodes == 1 ? "1 node" : nodes + " nodes";
    }

    static String textOf(PowerBudgetSpec.Taint taint) {
        return Api.BUDGET_TAINT + ":" + taint.effect();
    }

    static String names(BudgetEvaluation evaluation, List<String> groups) {
        String label = evaluation.budget().getSpec().perLabel();
        return label == null
                ? "the budget"
                : groups.stream()
                                .limit(NAMED_GROUPS)
                                .map(group -> label + "=" + group)
                                .collect(joining(", "))
                        + (groups.size() > NAMED_GROUPS
                                ? " and " + (groups.size() - NAMED_GROUPS) + " more groups"
                                : "");
    }
}
