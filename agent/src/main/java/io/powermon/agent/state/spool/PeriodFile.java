package io.powermon.agent.state.spool;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.agent.json.Json;
import io.powermon.agent.state.files.StateFiles;
import io.powermon.api.EarlierRecords;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import java.io.IOException;

/** The content of {@code accounting/spool/SEQUENCE.json}. Its version is the EnergyRecord's format. */
record PeriodFile(int version, String node, String epoch, Period period) {

    /** Also reads the files of earlier formats. */
    @JsonCreator
    static PeriodFile of(ObjectNode file) throws IOException {
        int version = file.path("version").asInt();
        JsonNode period =
                version < EnergyRecordSpec.FORMAT_VERSION ? EarlierRecords.takePeriod(file) : file.get("period");
        return new PeriodFile(
                version,
                file.path("node").textValue(),
                file.path("epoch").textValue(),
                Json.MAPPER.treeToValue(period, Period.class));
    }

    static StateFiles.Format<PeriodFile> format(long sequence) {
        return new StateFiles.Format<>(
                PeriodFile.class,
                EnergyRecordSpec.FORMAT_VERSION,
                file -> file.epoch != null && file.period != null && file.period.sequenceNumber() == sequence,
                "its time will show as missing coverage");
    }
}
