package io.powermon.operator.controller.drift.model;

/** What the operator is doing about a leak or a hang. The names are the reasons of the condition {@code HandleDrift}. */
public enum RestartAction {
    Confirming("waiting to see that it lasts"),
    WarnOnly("not restarting it, because drift.action is Warn"),
    Restarting("restarting it"),
    CoolingDown("it was restarted recently, and waits for drift.coolDownSeconds"),
    FleetCapReached("it waits its turn, because other agents were just restarted"),
    GaveUp(DriftPolicy.FUTILE_RESTARTS
            + " restarts did not help, so there will be no more; delete the pod to try again");

    final String explanation;

    RestartAction(String explanation) {
        this.explanation = explanation;
    }
}
