package io.powermon.ledger.posting;

import io.powermon.api.EnergyRecordSpec;

/**
 * One node's EnergyRecord.
 *
 * @param gpus the Node object shows one, whatever the agent found
 */
public record Delivery(String node, boolean gpus, EnergyRecordSpec content) {}
