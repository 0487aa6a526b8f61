package io.powermon.operator.controller.drift.model;

import io.powermon.api.NodePowerSpec;
import org.jspecify.annotations.Nullable;

/**
 * What to do about one faulty agent.
 *
 * @param toRecord goes into the API before anything is done
 */
public record RestartDecision(FaultyAgent agent, RestartAction action, NodePowerSpec.@Nullable Restarts toRecord) {
    public String message() {
        return agent.evidence() + "; " + action.explanation;
    }
}
