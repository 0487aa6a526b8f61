package io.powermon.operator.controller.monitor.model;

import static java.util.stream.Collectors.toSet;

import io.powermon.api.Condition;
import io.powermon.api.Conditions;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.operator.kube.model.StatusChange;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells how a monitor's new status differs from its last, which decides how soon it is written. */
public final class MonitorStatusDiff {
    private MonitorStatusDiff() {}

    public static StatusChange between(@Nullable PowerMonitorStatus before, PowerMonitorStatus after) {
        if (before == null) {
            return StatusChange.STATE;
        }
        if (measured(after) < measured(before) || !problemsIn(before).containsAll(problemsIn(after))) {
            return StatusChange.WORSE;
        }
        if (before.observedGeneration() != after.observedGeneration()
                || !Conditions.agree(before.conditions(), after.conditions())) {
            return StatusChange.STATE;
        }
        return before.equals(after.withUpdateTime(before.updateTime())) ? StatusChange.NONE : StatusChange.FIGURES;
    }

    private static Set<String> problemsIn(PowerMonitorStatus status) {
        return status.conditions().stream()
                .filter(condition -> condition
                        .status()
                        .equals(
                                Set.of(MonitorConditions.HANDLE_DRIFT, MonitorConditions.IPMI_PRESSURE)
                                                .contains(condition.type())
                                        ? "True"
                                        : "False"))
                .map(Condition::type)
                .collect(toSet());
    }

    static int measured(PowerMonitorStatus status) {
        return status.nodes() == null
                ? 0
                : status.nodes().wholeNode() + status.nodes().cpuAndMemory();
    }
}
