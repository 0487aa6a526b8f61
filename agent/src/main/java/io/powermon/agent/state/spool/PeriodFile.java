package io.powermon.agent.state.spool;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.agent.state.StateFiles;
import io.powermon.api.DetailedPeriod;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import org.jspecify.annotations.Nullable;

/** The content of {@code accounting/spool/SEQUENCE.json}. A change to it is a change of format. */
record PeriodFile(
        int version,
        String node,
        String epoch,
        Period period,
        @JsonInclude(JsonInclude.Include.NON_NULL) DetailedPeriod.@Nullable GpuPart gpu,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean noBaseline) {

    static final String IF_LOST = "its time will show as missing coverage";

    /** The version rises with the record's, or an older agent would send only the fields that it knows. */
    static StateFiles.Format<PeriodFile> format(long sequence) {
        return new StateFiles.Format<>(
                PeriodFile.class,
                EnergyRecordSpec.FORMAT_VERSION,
                file -> file.epoch != null && file.period != null && file.period.sequence() == sequence,
                IF_LOST);
    }

    DetailedPeriod detailed() {
        return new DetailedPeriod(period, gpu, noBaseline);
    }
}
