/** Carries EnergyRecords, owners and memberships from the cluster into the ledger. Idle while accounting is off. */
@NullMarked
package io.powermon.operator.accounting;

import org.jspecify.annotations.NullMarked;
