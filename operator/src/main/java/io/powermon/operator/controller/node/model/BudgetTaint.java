package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.powermon.api.Api;
import io.powermon.api.PowerBudgetSpec.Effect;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The taint {@code powermon.io/budget}. Its value names the budget and the group that hold the node, so the Nodes
 * themselves are the only record that a new operator needs.
 */
public record BudgetTaint(String value, Effect effect) {

    private static final Pattern LEGAL_VALUE = Pattern.compile("[\\w.-]{0,62}[A-Za-z0-9]");
    private static final int LONGEST_PREFIX = 54;

    /** Such as {@code racks_r07}. No budget's name has an underscore. */
    public static String valueOf(String budget, String group) {
        String value = budget + "_" + group;
        return LEGAL_VALUE.matcher(value).matches() ? value : prefixOf(value) + "_%08x".formatted(value.hashCode());
    }

    private static String prefixOf(String text) {
        return text.substring(0, Math.min(LONGEST_PREFIX, text.length()));
    }

    public boolean isOf(String budget) {
        return value.startsWith(prefixOf(budget + "_"));
    }

    /** Null if the node has none. A form that the operator never writes gets a value that no budget has. */
    public static @Nullable BudgetTaint on(Node node) {
        List<Taint> own = taintsOf(node).filter(BudgetTaint::isOwn).toList();
        if (own.isEmpty()) {
            return null;
        }
        Taint first = own.get(0);
        return own.size() > 1 || first.getEffect().equals("NoExecute")
                ? new BudgetTaint("", Effect.NoSchedule)
                : new BudgetTaint(requireNonNullElse(first.getValue(), ""), Effect.valueOf(first.getEffect()));
    }

    /** All of the node's taints, with {@code wanted} in place of ours. */
    public static List<Taint> replacedOn(Node node, @Nullable BudgetTaint wanted) {
        return Stream.concat(
                        taintsOf(node).filter(taint -> !isOwn(taint)),
                        Stream.ofNullable(wanted)
                                .map(own -> new Taint(own.effect.name(), Api.BUDGET_TAINT, null, own.value)))
                .toList();
    }

    private static Stream<Taint> taintsOf(Node node) {
        return node.getSpec() == null ? Stream.empty() : node.getSpec().getTaints().stream();
    }

    private static boolean isOwn(Taint taint) {
        return Api.BUDGET_TAINT.equals(taint.getKey());
    }

    public boolean isStrongerThan(@Nullable BudgetTaint other) {
        return other == null || effect.compareTo(other.effect) > 0;
    }
}
