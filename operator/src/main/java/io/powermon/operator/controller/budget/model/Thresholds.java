package io.powermon.operator.controller.budget.model;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.State;
import java.time.Duration;

/** The watts at which one group's alerts begin and end. */
record Thresholds(int limit, double warning, double margin) {
    private static final int SHORTEST_MEAN_SECONDS = 60;

    static Thresholds of(PowerBudgetSpec spec, String group) {
        int limit = spec.limitWattsOf(group);
        return new Thresholds(
                limit, limit * (long) spec.warningPercent() / 100.0, limit * (long) spec.hysteresisPercent() / 100.0);
    }

    /** The time that a group's mean power is taken over. */
    static Duration meanWindow(PowerBudgetSpec spec) {
        return Duration.ofSeconds(Math.max(SHORTEST_MEAN_SECONDS, spec.holdSeconds()));
    }

    static boolean isMeanWindow(Duration hold) {
        return hold.toSeconds() >= SHORTEST_MEAN_SECONDS;
    }

    boolean reaches(State alert, long watts) {
        return alert == State.Over ? watts > limit : watts >= warning;
    }

    boolean clears(State alert, long watts) {
        return alert == State.Over ? watts <= limit - margin : watts < warning - margin;
    }
}
