package io.powermon.operator.controller.sync;

import io.powermon.operator.controller.node.model.Fleet;
import java.util.Optional;

/** What work outside the node pass needs from it: whether this replica leads, and the nodes' states. */
public interface FleetSource {
    boolean isLeader();

    /** Empty unless this replica leads, and its latest pass is current. */
    Optional<Fleet> currentFleet();
}
