package io.powermon.ledger.ingest;

import io.powermon.api.EnergyRecordSpec;

/**
 * One node's EnergyRecord, with what the operator knows about that node.
 *
 * @param gpus the Node object shows one, whatever the agent found
 * @param clockOffset of the node's clock at its last report, which may be later than these periods
 */
public record ReceivedRecord(String node, boolean gpus, EnergyRecordSpec content, ClockOffset clockOffset) {}
