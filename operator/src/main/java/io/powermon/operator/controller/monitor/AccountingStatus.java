package io.powermon.operator.controller.monitor;

import io.powermon.operator.controller.monitor.model.LedgerHealth;
import java.util.Map;

/** What a monitor's status says about accounting. Neither call waits for the database. */
public interface AccountingStatus {
    LedgerHealth health();

    /**
     * What is wrong with each node's EnergyRecords, and what to do. A period that was set aside shows for a day and a
     * wrong clock for an hour, also across a restart and after the node has gone. Empty on a standby.
     */
    Map<String, String> nodeProblems();
}
