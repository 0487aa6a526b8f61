package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.Machine;
import io.powermon.api.Accounting;

/** The settings and the facts about the node that attribution goes by. */
public record AccountingConfig(String monitor, Accounting settings, Machine machine) {}
