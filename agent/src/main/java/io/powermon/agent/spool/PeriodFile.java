package io.powermon.agent.spool;

import io.powermon.api.EnergyRecordSpec.Period;

/** The content of {@code accounting/spool/SEQUENCE.json}. A change to it is a change of format. */
record PeriodFile(int version, String node, String epoch, Period period) {
    static final int VERSION = 1;
}
