package io.powermon.operator.controller.drift.model;

import io.powermon.api.NodePowerSpec;
import org.jspecify.annotations.Nullable;

/**
 * What to do about one leaking agent.
 *
 * @param toRecord goes into the API before anything is done
 */
public record RestartDecision(LeakingAgent agent, Action action, NodePowerSpec.@Nullable Restarts toRecord) {
    public enum Action {
        Confirming("waiting to see that it lasts"),
        WarnOnly("not restarting it, because drift.action is Warn"),
        Restarting("restarting it"),
        CoolingDown("it was restarted recently, and waits for drift.coolDownSeconds"),
        FleetCapReached("it waits its turn, because other agents were just restarted"),
        GaveUp(DriftPolicy.FUTILE_RESTARTS
                + " restarts did not help, so there will be no more; delete the pod to try again");

        private final String explanation;

        Action(String explanation) {
            this.explanation = explanation;
        }
    }

    public String message() {
        return agent.evidence() + "; " + action.explanation;
    }
}
