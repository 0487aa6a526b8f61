package io.powermon.agent.attribution;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.api.Accounting;
import io.powermon.api.Settings;
import org.jspecify.annotations.Nullable;

/**
 * The settings and the facts about the node that attribution goes by.
 *
 * @param correction null if it is not known, as in books before format 3
 */
public record AccountingConfig(
        String monitor,
        Accounting settings,
        Machine machine,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Correction correction) {

    /** What is done to a whole-node reading. A baseline that was learned under another correction does not hold. */
    public record Correction(int calibrationPermille, boolean addsGpus) {
        public static Correction of(Settings settings) {
            return new Correction(
                    settings.calibrationPermille(), settings.sources().addsGpusToNode());
        }
    }
}
