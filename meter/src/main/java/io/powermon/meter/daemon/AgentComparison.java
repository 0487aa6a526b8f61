package io.powermon.meter.daemon;

import static java.util.Objects.requireNonNull;

import io.powermon.energy.plausibility.Dispute;
import io.powermon.meter.device.Sample;

/** Compares a BMC's readings with its agent's. They are never of the same moment, so a dispute needs a whole minute. */
final class AgentComparison {
    private final Dispute dispute = new Dispute();
    private boolean disputed;
    private String reason = "";

    void observe(Sample sample, double agentWatts, long nowNanos) {
        double watts = sample.off() ? 0 : requireNonNull(sample.watts());
        dispute.observe(watts, agentWatts, nowNanos);
        if (!dispute.isConfirming()) {
            disputed = dispute.isOpen();
        }
        String figures = "Redfish %s, and the agent's source %.0f W"
                .formatted(sample.off() ? "said Off" : "read %.0f W".formatted(watts), agentWatts);
        reason = disputed
                ? figures + "; check the address, and both against a PDU"
                : "the agent measures the whole node. " + figures;
    }

    boolean isDisputed() {
        return disputed;
    }

    /** Whether it needs the next poll soon. */
    boolean isConfirming() {
        return dispute.isConfirming();
    }

    String reason() {
        return reason;
    }
}
