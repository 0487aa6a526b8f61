package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Describes a {@link BudgetEvaluation} in words, for conditions and Events. */
public final class BudgetMessages {
    private BudgetMessages() {}

    /** The worst group, and what its row does not show. */
    static String summary(BudgetEvaluation evaluation) {
        List<String> parts =
                new ArrayList<>(List.of(describe(evaluation.groups().get(0), evaluation)));
        evaluation.groups().stream()
                .skip(1)
                .filter(group -> group.pendingState() != null)
                .min(comparing(Group::pendingState))
                .ifPresent(group -> parts.add(describe(group, evaluation)));
        if (evaluation.unlabelledNodes() > 0) {
            parts.add("%d selected nodes lack the label %s"
                    .formatted(
                            evaluation.unlabelledNodes(),
                            evaluation.budget().getSpec().perLabel()));
        }
        return String.join("; ", parts);
    }

    public static String describe(Group group, BudgetEvaluation evaluation) {
        String label = evaluation.budget().getSpec().perLabel();
        String subject = label == null ? "" : label + "=" + group.name() + ": ";
        String pending = group.pendingState() == null
                ? ""
                : ", %s pending until %s".formatted(group.pendingState(), group.pendingTime());
        if (group.uncertainNodes() == 0) {
            return "%s%d W of %d W%s".formatted(subject, group.watts(), group.limitWatts(), pending);
        }
        String kept = requireNonNullElse(group.alertWatts(), 0L) > requireNonNullElse(group.watts(), 0L)
                ? "; the alert is from an earlier %d W, and stays until all have one".formatted(group.alertWatts())
                : "";
        return "%s%s of %d W%s; %d of %d nodes lack a reliable whole-node reading, first %s%s"
                .formatted(
                        subject,
                        group.watts() == null ? "an unknown part" : "at least " + group.watts() + " W",
                        group.limitWatts(),
                        pending,
                        group.uncertainNodes(),
                        group.nodes(),
                        group.firstUncertainNode(),
                        kept);
    }

    static Optional<String> unmatchedOverrides(BudgetEvaluation evaluation) {
        PowerBudgetSpec spec = evaluation.budget().getSpec();
        Set<String> groups = evaluation.nodesByGroup().keySet();
        List<String> unmatched = spec.overrides().stream()
                .map(PowerBudgetSpec.GroupLimit::group)
                .filter(group -> !groups.contains(group))
                .toList();
        return unmatched.stream()
                .findFirst()
                .map(first -> "the override for %s%s has no effect, since no selected node has %s=%s%s"
                        .formatted(
                                first,
                                unmatched.size() > 1 ? " (and " + (unmatched.size() - 1) + " more)" : "",
                                spec.perLabel(),
                                first,
                                groups.stream()
                                        .filter(first::equalsIgnoreCase)
                                        .findFirst()
                                        .map(near -> "; did you mean " + near + "?")
                                        .orElse("")));
    }
}
