package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.Machine;
import io.powermon.api.Accounting;
import io.powermon.api.Settings;
import org.jspecify.annotations.Nullable;

/**
 * The settings and the facts about the node that attribution goes by.
 *
 * @param correction null if it is not known, as in the state that agent 0.1.0 left
 */
public record AccountingConfig(
        String monitor,
        Accounting settings,
        Machine machine,
        @Nullable Correction correction) {

    /** What is done to a whole-node reading. A baseline that was learned under another correction does not hold. */
    public record Correction(int calibrationPermille, boolean addsGpus) {
        public static Correction of(Settings settings) {
            return new Correction(
                    settings.calibrationPermille(), settings.sources().addsGpusToNode());
        }
    }
}
