package io.powermon.operator.controller.budget.model;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.State;

/** The watts at which one group's alerts begin and end. */
record Thresholds(int limit, double warning, double margin) {
    static Thresholds of(PowerBudgetSpec spec, String group) {
        int limit = spec.limitWattsOf(group);
        return new Thresholds(
                limit, limit * (long) spec.warningPercent() / 100.0, limit * (long) spec.hysteresisPercent() / 100.0);
    }

    boolean reaches(State alert, long watts) {
        return alert == State.Over ? watts > limit : watts >= warning;
    }

    boolean clears(State alert, long watts) {
        return alert == State.Over ? watts <= limit - margin : watts < warning - margin;
    }
}
