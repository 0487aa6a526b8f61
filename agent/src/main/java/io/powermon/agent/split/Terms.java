package io.powermon.agent.split;

import io.powermon.agent.cgroups.Machine;
import io.powermon.api.Accounting;

/** What the split goes by, apart from what it observes. */
public record Terms(String monitor, Accounting settings, Machine machine) {}
