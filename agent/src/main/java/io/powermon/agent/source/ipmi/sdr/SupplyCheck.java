package io.powermon.agent.source.ipmi.sdr;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.energy.Component;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.List;

/** Compares the supplies' inputs with the board's, to find supplies that feed other nodes, and empty bays. */
final class SupplyCheck {
    /** An unknown sensor needs closer agreement to be used than to be left undisputed. */
    private static final double CLOSE_AGREEMENT = 0.15;

    private SupplyCheck() {}

    /** Returns the sensors to add up. */
    static List<Sensor> of(List<Sensor> supplies, List<Sensor> board, Bmc.Session session) throws SourceFault {
        Reading.Gauge boardInput;
        try {
            boardInput = Sensor.sum(board, session);
            Plausibility.checkGauge(boardInput, Component.Node);
        } catch (SourceFault fault) {
            if (fault.concernsDevice() || fault.state() == SourceState.Busy) {
                throw fault;
            }
            return supplies; // there is nothing to compare them with
        }
        double watts = 0;
        SourceFault unreadable = null;
        for (Sensor supply : supplies) {
            try {
                watts += supply.read(session).watts();
            } catch (SourceFault fault) {
                if (fault.concernsDevice()) {
                    throw fault;
                }
                unreadable = fault;
            }
        }
        if (unreadable != null) {
            if (Math.abs(watts - boardInput.watts()) > CLOSE_AGREEMENT * watts) {
                throw unreadable;
            }
            return board;
        }
        if (Plausibility.disagree(watts, boardInput.watts())) {
            throw new SourceFault(
                    SourceState.Unsupported,
                    SourceFault.Kind.IMPLAUSIBLE,
                    "the supplies read %.0f W and %s %.0f W, so they may feed other nodes; name the sensors to sum"
                            .formatted(watts, boardInput.detail(), boardInput.watts()));
        }
        return supplies;
    }
}
