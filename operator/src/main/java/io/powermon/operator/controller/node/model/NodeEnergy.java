package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import java.time.Instant;
import java.util.Optional;

/**
 * What a node's last report says of its energy.
 *
 * @param joulesSinceJoining zero if it is {@code impossible}
 * @param impossible whether the report claims more than any node could have used
 * @param accountingProblem why a reporting agent's energy is not reaching the ledger
 */
record NodeEnergy(long joulesSinceJoining, boolean impossible, Optional<String> accountingProblem) {
    static final NodeEnergy NONE = new NodeEnergy(0, false, Optional.empty());

    static NodeEnergy of(NodePower power, NodePowerStatus report, boolean fresh, Instant now) {
        long joules = ReportCheck.joulesSinceJoining(NodeState.specOf(power), report);
        boolean impossible = joules > ReportCheck.mostJoules(power, now);
        return new NodeEnergy(
                impossible ? 0 : joules,
                impossible,
                Optional.ofNullable(fresh ? report.agent() : null).map(NodePowerStatus.Agent::accountingProblem));
    }
}
