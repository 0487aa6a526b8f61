package io.powermon.agent.accounting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.daemon.ChangeLog;
import io.powermon.agent.daemon.Signal;
import io.powermon.agent.report.ApiServer;
import io.powermon.agent.report.Follower;
import io.powermon.agent.source.MonotonicClock;
import io.powermon.agent.source.Printable;
import io.powermon.agent.spool.Spool;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.Receipt;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Hands the spool over, one EnergyRecord at a time. It has its own thread, so that no report waits for it. */
public final class Courier implements Follower {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;
    private static final long IDLE_NANOS = Duration.ofMinutes(1).toNanos();

    private final String node;
    private final Accountant accountant;
    private final Spool spool;
    private final MonotonicClock clock;
    private final Signal wake = new Signal();
    private final HandOverSchedule schedule = new HandOverSchedule(new Random());
    private final ChangeLog changes = new ChangeLog(LoggerFactory.getLogger(Courier.class));
    private volatile @Nullable Orders orders;
    private volatile @Nullable String problem;

    private record Orders(String nodePowerUid, NodePowerSpec spec) {}

    public Courier(String node, Accountant accountant, Spool spool, MonotonicClock clock) {
        this.node = node;
        this.accountant = accountant;
        this.spool = spool;
        this.clock = clock;
    }

    @Override
    public void follow(String nodePowerUid, NodePowerSpec spec) {
        orders = new Orders(nodePowerUid, spec);
        if (spec.accounting() != null) {
            wake.raise();
        }
    }

    @Override
    public @Nullable String problem() {
        String own = problem;
        return own != null ? own : accountant.problem();
    }

    /** Null until the API server has been heard from. */
    public @Nullable NodePowerSpec spec() {
        Orders current = orders;
        return current == null ? null : current.spec;
    }

    public void run(ApiServer api) throws InterruptedException {
        while (true) {
            Orders current = orders;
            if (current == null || current.spec.accounting() == null) {
                problem = null;
                wake.await(Long.MAX_VALUE);
                continue;
            }
            try {
                wake.await(handOverIfDue(api, current));
            } catch (IOException e) {
                schedule.tried(null, clock.nanos());
                problem = Printable.of("cannot hand over its energy: " + e.getMessage(), 200);
                wake.await(IDLE_NANOS);
            }
            changes.problem("hand-over", problem);
        }
    }

    /** Returns how long until it needs to be called again. */
    private long handOverIfDue(ApiServer api, Orders current) throws IOException, InterruptedException {
        if (current.spec.receipt() != null) {
            spool.trim(current.spec.receipt());
        }
        if (spool.isEmpty()) {
            problem = null;
            return IDLE_NANOS;
        }
        long remaining = schedule.remaining(current.spec, clock.nanos());
        if (remaining > 0) {
            return remaining;
        }
        Receipt sent = handOver(api, current);
        if (sent != null) {
            schedule.tried(sent, clock.nanos());
            problem = null;
        }
        return 0;
    }

    /** For the way out. No later agent will come to a node that has left its monitor, so its last energy goes now. */
    public void handOverIfLeaving(ApiServer api) throws InterruptedException {
        Orders current = orders;
        try {
            if (current != null && current.spec.monitor() == null) {
                accountant.finish();
                handOver(api, current);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Courier.class).warn("the last energy stays in the spool: {}", e.getMessage());
        }
    }

    /** Returns null if there was nothing. */
    private @Nullable Receipt handOver(ApiServer api, Orders current) throws IOException, InterruptedException {
        EnergyRecordSpec batch = spool.oldest();
        if (batch.periods().isEmpty()) {
            return null;
        }
        var owner = Map.of("apiVersion", API_VERSION, "kind", "NodePower", "name", node, "uid", current.nodePowerUid);
        api.apply(
                "/apis/" + API_VERSION + "/energyrecords/" + URLEncoder.encode(node, UTF_8),
                JSON.writeValueAsBytes(Map.of(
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
