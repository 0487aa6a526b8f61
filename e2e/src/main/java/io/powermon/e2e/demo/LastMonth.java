package io.powermon.e2e.demo;

import static java.time.ZoneOffset.UTC;
import static java.util.stream.Collectors.toMap;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.BudgetRecords;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.LedgerWriter;
import io.powermon.ledger.ingest.Memberships;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.ingest.Spans;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jdbi.v3.core.Handle;

/** Makes up last month in a new SQLite ledger, so that the demo has a month to bill and a rack's history. */
public final class LastMonth {
    private static final long QUARTER = EnergyRecordSpec.QUARTER.toSeconds();
    private static final int SYSTEM_WATTS = 4;
    private static final int LIMIT_WATTS = 700;
    private static final StoredLabels LABELS = new StoredLabels(List.of("team"), List.of("rack"), 1000);

    /** A node of the demo, alone in its rack's figure, with one pod that ran all month. */
    private record Server(
            String node,
            String rack,
            Scope scope,
            boolean gpus,
            int idleWatts,
            String team,
            String pod,
            int mostWatts) {}

    private static final List<Server> SERVERS = List.of(
            new Server("node1", "a", Scope.Node, true, 350, "vision", "serve", 260),
            new Server("node2", "b", Scope.CpuAndMemory, false, 50, "physics", "solver", 160),
            new Server("node4", "c", Scope.Node, false, 180, "biology", "sequencer", 200));

    private final Random random = new Random(1);
    private final YearMonth month = YearMonth.now(UTC).minusMonths(1);
    private final Instant starts = month.atDay(1).atStartOfDay(UTC).toInstant();
    private final Instant ends = starts.plus(Duration.ofDays(month.lengthOfMonth()));

    private LastMonth() {}

    /** The argument is the ledger's folder. */
    public static void main(String[] args) {
        try (Database database = Database.sqlite(Path.of(args[0]))) {
            new LastMonth().write(database);
        }
    }

    private void write(Database database) {
        database.change(starts, this::addCluster);
        for (Instant day = starts; day.isBefore(ends); day = day.plus(Duration.ofDays(1))) {
            Instant from = day;
            Instant to = day.plus(Duration.ofDays(1));
            database.change(to, sql -> SERVERS.forEach(server -> addLoad(sql, server, from, to)));
        }
        database.change(ends, sql -> Memberships.update(sql, Map.of(), ends));
    }

    private void addCluster(Handle sql) {
        var membership = new Memberships.Membership("default", starts, starts);
        Memberships.update(sql, SERVERS.stream().collect(toMap(Server::node, server -> membership)), starts);
        for (Server server : SERVERS) {
            var owner = new Ownership.Controller("owner-" + server.pod, "StatefulSet", server.pod);
            Owners.note(sql, List.of(new Ownership(server.pod, server.team, server.pod, owner)), starts);
            Spans.note(
                    sql,
                    List.of(
                            allMonth(Span.NODE + server.node, server.node, Map.of("rack", server.rack), 2000),
                            allMonth(Span.NAMESPACE + server.team, "", Map.of("team", server.team), 0),
                            allMonth(Span.POD + server.pod, server.node, Map.of(), 1500)));
        }
    }

    private Observation allMonth(String object, String node, Map<String, String> labels, long millicores) {
        long from = starts.getEpochSecond();
        return new Observation(
                object, new Span.State(node, labels, millicores, 0, 0), from, ends.getEpochSecond(), from);
    }

    private void addLoad(Handle sql, Server server, Instant from, Instant to) {
        List<Period> periods = new ArrayList<>();
        for (long second = from.getEpochSecond(); second < to.getEpochSecond(); second += QUARTER) {
            double daylight = Math.sin(Math.PI
                    * (second - from.getEpochSecond())
                    / Duration.ofDays(1).toSeconds());
            long watts = Math.round(server.mostWatts * daylight * random.nextDouble(0.4, 1));
            periods.add(period(server, second, watts));
            addHistory(sql, server, second, server.idleWatts + SYSTEM_WATTS + watts);
        }
        var record =
                new ReceivedRecord(server.node, server.gpus, EnergyRecordSpec.of("demo", periods), new ClockOffset(0));
        LedgerWriter.ingest(sql, List.of(record), UTC, LABELS, to);
    }

    private Period period(Server server, long second, long podWatts) {
        long active = podWatts * QUARTER;
        var share = new Share(active, (server.idleWatts - SYSTEM_WATTS) * QUARTER)
                .withGpu(new GpuShare(server.gpus ? active : 0, 0, 0, false));
        return new Period(
                1 + (second - starts.getEpochSecond()) / QUARTER,
                Instant.ofEpochSecond(second).toString(),
                Instant.ofEpochSecond(second + QUARTER).toString(),
                1000 * QUARTER,
                "default",
                server.scope,
                server.gpus,
                server.gpus ? GpuCoverage.Complete : null,
                false,
                new Share(SYSTEM_WATTS * QUARTER, SYSTEM_WATTS * QUARTER),
                Share.NONE,
                List.of(new PodShare(server.pod, server.team, server.pod, share, false, false)));
    }

    private static void addHistory(Handle sql, Server server, long quarter, long watts) {
        long minute = GroupWatts.MINUTE_SECONDS;
        long lowerBoundSeconds = server.scope == Scope.Node ? 0 : minute;
        List<BudgetRecords.Minute> minutes = new ArrayList<>();
        for (long second = quarter; second < quarter + QUARTER; second += minute) {
            minutes.add(new BudgetRecords.Minute(
                    new GroupKey("racks", server.rack),
                    new GroupWatts(
                            Interval.alignedAt(second, minute), minute, lowerBoundSeconds, watts, watts, LIMIT_WATTS)));
        }
        BudgetRecords.addMinutes(sql, minutes);
    }
}
