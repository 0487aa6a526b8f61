/** Sends the spooled periods to the operator, in the node's EnergyRecord. */
@NullMarked
package io.powermon.agent.kube.energyrecord;

import org.jspecify.annotations.NullMarked;
