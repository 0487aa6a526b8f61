package io.powermon.agent.kube.energyrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.agent.daemon.ChangeLog;
import io.powermon.agent.daemon.Signal;
import io.powermon.agent.daemon.accounting.EnergyAttributor;
import io.powermon.agent.json.Json;
import io.powermon.agent.kube.ApiServer;
import io.powermon.agent.kube.nodepower.SpecListener;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus.IdleBaseline;
import io.powermon.api.Receipt;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sends the spool's periods to the operator, one EnergyRecord at a time. It has its own thread, so that no report waits for it. */
public final class EnergyRecordPublisher implements SpecListener {
    private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;
    private static final long IDLE_NANOS = Duration.ofMinutes(1).toNanos();

    private final String node;
    private final EnergyAttributor attributor;
    private final Spool spool;
    private final MonotonicClock clock;
    private final Signal wake = new Signal();
    private final PublishSchedule schedule = new PublishSchedule(new Random());
    private final ChangeLog changes = new ChangeLog(LoggerFactory.getLogger(EnergyRecordPublisher.class));
    private volatile @Nullable ObservedSpec observed;
    private volatile @Nullable String problem;

    private record ObservedSpec(String nodePowerUid, NodePowerSpec spec) {}

    public EnergyRecordPublisher(String node, EnergyAttributor attributor, Spool spool, MonotonicClock clock) {
        this.node = node;
        this.attributor = attributor;
        this.spool = spool;
        this.clock = clock;
    }

    @Override
    public void onSpec(String nodePowerUid, NodePowerSpec spec) {
        observed = new ObservedSpec(nodePowerUid, spec);
        if (spec.accounting() != null) {
            wake.raise();
        }
    }

    @Override
    public @Nullable String problem() {
        String own = problem;
        return own != null ? own : attributor.problem();
    }

    @Override
    public @Nullable IdleBaseline idleBaseline() {
        return attributor.baseline();
    }

    @Override
    public @Nullable TopPods topPods() {
        return attributor.topPods();
    }

    /** Null until the API server has been heard from. */
    public @Nullable NodePowerSpec spec() {
        ObservedSpec current = observed;
        return current == null ? null : current.spec;
    }

    public void run(ApiServer api) throws InterruptedException {
        while (true) {
            ObservedSpec current = observed;
            if (current == null || current.spec.accounting() == null) {
                problem = null;
                wake.await(Long.MAX_VALUE);
                continue;
            }
            try {
                wake.await(publishIfDue(api, current));
            } catch (IOException e) {
                schedule.tried(null, clock.nanos());
                problem = Printable.of("cannot send its energy: " + e.getMessage(), 200);
                wake.await(IDLE_NANOS);
            }
            changes.problem("EnergyRecord", problem);
        }
    }

    /** Returns how long until it needs to be called again. */
    private long publishIfDue(ApiServer api, ObservedSpec current) throws IOException {
        if (current.spec.receipt() != null) {
            spool.trim(current.spec.receipt());
        }
        if (!spool.hasSaved()) {
            problem = null;
            return IDLE_NANOS;
        }
        long remaining = schedule.remaining(current.spec, clock.nanos());
        if (remaining > 0) {
            return remaining;
        }
        Receipt sent = publish(api, current);
        if (sent != null) {
            schedule.tried(sent, clock.nanos());
            problem = null;
        }
        return 0;
    }

    /** No later agent will come to a node that has left its monitor, so its last energy goes now. */
    public void publishIfLeaving(ApiServer api) {
        ObservedSpec current = observed;
        try {
            if (current != null && current.spec.monitor() == null) {
                attributor.finish();
                publish(api, current);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(EnergyRecordPublisher.class)
                    .warn("the last energy is left to the next agent on this node: {}", e.getMessage());
        }
    }

    /** Returns null if there was nothing. */
    private @Nullable Receipt publish(ApiServer api, ObservedSpec current) throws IOException {
        EnergyRecordSpec batch = spool.oldest();
        if (batch.periods().isEmpty()) {
            return null;
        }
        var owner = Map.of("apiVersion", API_VERSION, "kind", "NodePower", "name", node, "uid", current.nodePowerUid);
        api.apply(
                "/apis/" + API_VERSION + "/energyrecords/" + URLEncoder.encode(node, UTF_8),
                Json.MAPPER.writeValueAsBytes(Map.of(
                        "apiVersion",
                        API_VERSION,
                        "kind",
                        "EnergyRecord",
                        "metadata",
                        Map.of("name", node, "ownerReferences", List.of(owner)),
                        "spec",
                        batch)));
        return batch.receipt();
    }
}
