/** Moves the agents' EnergyRecords, the pods' owners and the nodes' monitors into the ledger, if accounting is on. */
@NullMarked
package io.powermon.operator.accounting;

import org.jspecify.annotations.NullMarked;
