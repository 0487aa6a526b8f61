package io.powermon.operator.controller.node.model;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.powermon.api.Api;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMonitor;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Copies some of a Node's labels to its NodePower, so that {@code kubectl get nodepowers -l} works.
 *
 * @param keys those that monitors and budgets use
 * @param complete false while some monitor or budget is unknown. What was copied then stays, or each restart could
 *     rewrite every NodePower twice
 */
public record CopiedLabels(Set<String> keys, boolean complete) {
    /** Lists the copies, so that other people's labels are left alone. */
    static final String ANNOTATION = Api.GROUP + "/copied-labels";

    public static CopiedLabels usedBy(List<PowerMonitor> monitors, List<PowerBudget> budgets, boolean budgetsListed) {
        Set<String> keys = new HashSet<>();
        boolean complete = budgetsListed;
        for (PowerMonitor monitor : monitors) {
            if (monitor.getSpec() == null) {
                complete = false;
            } else {
                NodeSelection.of(monitor.getSpec()).keys().forEach(keys::add);
            }
        }
        for (PowerBudget budget : budgets) {
            if (budget.getSpec() == null) {
                complete = false;
            } else {
                NodeSelection.of(budget.getSpec()).keys().forEach(keys::add);
                Optional.ofNullable(budget.getSpec().perLabel()).ifPresent(keys::add);
            }
        }
        return new CopiedLabels(keys, complete);
    }

    public boolean areOn(ObjectMeta nodePower, Map<String, String> nodeLabels) {
        Map<String, String> wanted = wanted(nodePower, nodeLabels);
        return copiedKeys(nodePower).equals(wanted.keySet())
                && nodePower.getLabels().entrySet().containsAll(wanted.entrySet());
    }

    /** Returns the metadata with its copies brought up to date. */
    public ObjectMeta putOn(ObjectMeta nodePower, Map<String, String> nodeLabels) {
        Map<String, String> wanted = wanted(nodePower, nodeLabels);
        var next = new ObjectMetaBuilder(nodePower).removeFromAnnotations(ANNOTATION);
        copiedKeys(nodePower).forEach(next::removeFromLabels);
        if (!wanted.isEmpty()) {
            next.addToLabels(wanted).addToAnnotations(ANNOTATION, String.join(",", wanted.keySet()));
        }
        return next.build();
    }

    private SortedMap<String, String> wanted(ObjectMeta nodePower, Map<String, String> nodeLabels) {
        Set<String> kept = complete ? Set.of() : copiedKeys(nodePower);
        SortedMap<String, String> wanted = new TreeMap<>();
        nodeLabels.forEach((key, value) -> {
            if (keys.contains(key) || kept.contains(key)) {
                wanted.put(key, value);
            }
        });
        return wanted;
    }

    private static Set<String> copiedKeys(ObjectMeta nodePower) {
        String listed = nodePower.getAnnotations().get(ANNOTATION);
        return listed == null ? Set.of() : Set.copyOf(List.of(listed.split(",", -1)));
    }
}
