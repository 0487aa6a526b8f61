package io.powermon.ledger.ingest;

import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/**
 * Stores each Job's own energy, and says which Jobs are ready for their annotations. Reports cannot give that energy,
 * since they roll a CronJob's runs into one row.
 */
public final class JobTotals {
    private static final String SELECT = """
            SELECT *, (SELECT owner_kind || ' ' || owner_name FROM owners WHERE owners.uid = jobs.uid AND owner_kind != 'CronJob')
              AS part_of FROM jobs
            """;

    private JobTotals() {}

    public record Job(String uid, String namespace, String name) {}

    public record Finish(Job job, int pods, Instant time) {}

    /**
     * What the ledger has of one Job.
     *
     * @param reservedJoules its idle energy by requests. Null if an earlier release began the sum
     * @param endedPods how many of its {@code pods} have their last period in the ledger
     * @param partOf the workload that made it, such as {@code MPIJob train}. Null for none, and for a CronJob, whose Jobs are whole runs
     */
    public record JobTotal(
            Job job,
            Sums energy,
            long gpuJoules,
            @Nullable Long reservedJoules,
            int endedPods,
            int pods,
            @Nullable String partOf) {}

    static final class Growth {
        private final Map<Job, Added> byJob = new HashMap<>();

        private record Added(Usage usage, int endedPods) {
            Added plus(Added other) {
                return new Added(usage.plus(other.usage), endedPods + other.endedPods);
            }
        }

        void add(Job job, Sums energy, Sums gpu, PodShare pod) {
            byJob.merge(job, new Added(new Usage(energy, gpu, 0), pod.ended() ? 1 : 0), Added::plus);
        }

        void reserve(Job job, long joules) {
            byJob.merge(job, new Added(new Usage(Sums.NONE, Sums.NONE, joules), 0), Added::plus);
        }

        void write(Handle sql, long now) {
            Sql.updateEach(
                    sql,
                    """
                    INSERT INTO jobs (uid, namespace, name, active, idle, reserved, gpu, flags, ended_pods, touched)
                    VALUES (:job.uid, :job.namespace, :job.name, :active, :idle, :reserved, :gpu_active, :flags, :endedPods, :now)
                    ON CONFLICT (uid) DO UPDATE
                    SET active = jobs.active + excluded.active, idle = jobs.idle + excluded.idle, gpu = jobs.gpu + excluded.gpu,
                      flags = jobs.flags | excluded.flags, ended_pods = jobs.ended_pods + excluded.ended_pods,
                      reserved = jobs.reserved + excluded.reserved, touched = excluded.touched, announced = 0""",
                    byJob.entrySet(),
                    (batch, added) -> new Measures(added.getValue().usage, 0, 0)
                            .bindTo(batch.bindMethods("job", added.getKey())
                                    .bind("endedPods", added.getValue().endedPods)
                                    .bind("now", now)));
        }
    }

    /** Jobs that ended before the ledger was opened, or whose totals may have expired, are left alone. */
    public static void finished(Handle sql, Collection<Finish> jobs, Instant now) {
        long earliest = Math.max(
                RetentionBounds.read(sql).opened(),
                now.minus(RetentionBounds.QUARTERS_KEPT).getEpochSecond());
        Sql.updateEach(
                sql,
                """
                INSERT INTO jobs (uid, namespace, name, pods, finished, touched)
                VALUES (:job.uid, :job.namespace, :job.name, :pods, :time.getEpochSecond, :now)
                ON CONFLICT (uid) DO UPDATE SET pods = excluded.pods, finished = excluded.finished""",
                jobs.stream()
                        .filter(finish -> finish.time.getEpochSecond() >= earliest)
                        .toList(),
                (batch, finish) -> batch.bindMethods(finish).bind("now", now.getEpochSecond()));
    }

    /** The finished Jobs whose total is not in their annotations yet, and is either complete or overdue. */
    public static List<JobTotal> due(Handle sql, int limit, Set<String> exceptNamespaces, Instant now) {
        return sql.createQuery(SELECT + """
                WHERE announced = 0 AND finished IS NOT NULL AND not_before <= :now
                  AND ((ended_pods >= pods AND ended_pods > 0) OR finished < :overdue) AND namespace NOT IN (<except>)
                ORDER BY finished LIMIT :limit""")
                .bind("now", now.getEpochSecond())
                .bind("overdue", now.minus(RetentionBounds.OVERDUE).getEpochSecond())
                .bindList("except", exceptNamespaces.isEmpty() ? Set.of("") : exceptNamespaces)
                .bind("limit", limit)
                .map(JobTotals::totalIn)
                .list();
    }

    /** Of the last Job with that name, for two weeks after its end. */
    public static Optional<JobTotal> latest(Handle sql, String namespace, String name) {
        return sql.select(SELECT + "WHERE namespace = ? AND name = ? ORDER BY touched DESC LIMIT 1", namespace, name)
                .map(JobTotals::totalIn)
                .findOne();
    }

    private static JobTotal totalIn(ResultSet row, StatementContext context) throws SQLException {
        return new JobTotal(
                new Job(row.getString("uid"), row.getString("namespace"), row.getString("name")),
                new Sums(row.getLong("active"), row.getLong("idle"), 0, row.getInt("flags")),
                row.getLong("gpu"),
                row.getObject("reserved") == null ? null : row.getLong("reserved"),
                row.getInt("ended_pods"),
                row.getInt("pods"),
                row.getString("part_of"));
    }

    public static void postpone(Handle sql, Collection<JobTotal> totals, Instant until) {
        Sql.updateEach(
                sql,
                "UPDATE jobs SET not_before = :until WHERE uid = :job.uid",
                totals,
                (batch, total) -> batch.bindMethods(total).bind("until", until.getEpochSecond()));
    }

    /** A total that has grown meanwhile stays due. */
    public static void announced(Handle sql, Collection<JobTotal> totals) {
        Sql.updateEach(
                sql,
                "UPDATE jobs SET announced = 1 WHERE uid = :job.uid AND active + idle = :energy.joules AND ended_pods = :endedPods",
                totals,
                PreparedBatch::bindMethods);
    }
}
