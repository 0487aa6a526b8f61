package io.powermon.ledger.ingest;

import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.Workload;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * Stores the controller of each pod, ReplicaSet and Job, and gives a pod's workload and Job from that, also after the
 * pod is deleted.
 */
public final class Owners {
    static final Workload UNASSIGNED = Workload.overhead(Names.UNASSIGNED);

    private final Map<String, Ownership> byUid = new HashMap<>();
    private final Set<String> asked = new HashSet<>();

    Owners() {}

    /** An object that was orphaned on its way out keeps the controller that it had. */
    public static void note(Handle sql, Collection<Ownership> objects, Instant now) {
        Sql.updateEach(sql, """
                INSERT INTO owners VALUES (:uid, :namespace, :name, :owner_uid, :owner_kind, :owner_name, :noted)
                ON CONFLICT (uid) DO UPDATE SET owner_uid = COALESCE(excluded.owner_uid, owners.owner_uid),
                  owner_kind = COALESCE(excluded.owner_kind, owners.owner_kind),
                  owner_name = COALESCE(excluded.owner_name, owners.owner_name), noted = excluded.noted""", objects, (batch, object) -> {
            Ownership.Controller owner = object.controller();
            batch.bind("uid", Names.storable(object.uid()))
                    .bind("namespace", object.namespace())
                    .bind("name", object.name())
                    .bind("owner_uid", owner == null ? null : Names.storable(owner.uid()))
                    .bind("owner_kind", owner == null ? null : Names.storable(owner.kind()))
                    .bind("owner_name", owner == null ? null : Names.storable(owner.name()))
                    .bind("noted", now.getEpochSecond());
        });
    }

    /** Reads these pods and their controllers, unless it has them. */
    void load(Handle sql, Set<String> podUids) {
        read(sql, podUids.stream().map(Names::storable));
        read(
                sql,
                byUid.values().stream()
                        .map(Ownership::controller)
                        .filter(Objects::nonNull)
                        .map(Ownership.Controller::uid));
    }

    private void read(Handle sql, Stream<String> wanted) {
        List<String> uids = wanted.filter(asked::add).toList();
        Sql.selectIn(sql, "SELECT * FROM owners WHERE uid IN (<keys>)", uids, Owners::ownershipIn)
                .forEach(object -> byUid.put(object.uid(), object));
    }

    private static Ownership ownershipIn(ResultSet row, StatementContext context) throws SQLException {
        String owner = row.getString("owner_uid");
        return new Ownership(
                row.getString("uid"),
                row.getString("namespace"),
                row.getString("name"),
                owner == null
                        ? null
                        : new Ownership.Controller(owner, row.getString("owner_kind"), row.getString("owner_name")));
    }

    /** A pod that the operator never saw stands for itself, under the name that its node knew. */
    Workload workloadOf(PodShare pod) {
        return workloadOf(pod.uid())
                .orElseGet(() -> pod.namespace() == null || pod.name() == null
                        ? UNASSIGNED
                        : Workload.of(pod.namespace(), "Pod", pod.name()));
    }

    Optional<Workload> workloadOf(String podUid) {
        return Optional.ofNullable(byUid.get(podUid)).map(this::workloadOf);
    }

    private Workload workloadOf(Ownership noted) {
        Ownership.Controller controller = noted.controller();
        if (controller == null) {
            return Workload.of(noted.namespace(), "Pod", noted.name());
        }
        Ownership.Controller top = Optional.ofNullable(byUid.get(controller.uid()))
                .map(Ownership::controller)
                .orElse(controller);
        return Workload.of(noted.namespace(), top.kind(), top.name());
    }

    Optional<JobTotals.Job> jobOf(String podUid) {
        Ownership noted = byUid.get(podUid);
        Ownership.Controller controller = noted == null ? null : noted.controller();
        return noted == null || controller == null || !controller.kind().equals("Job")
                ? Optional.empty()
                : Optional.of(new JobTotals.Job(controller.uid(), noted.namespace(), controller.name()));
    }

    Stream<String> namespaces() {
        return byUid.values().stream().map(Ownership::namespace);
    }

    /** The workload of the pod that has that name on that node, or had it last and until after {@code since}. Empty if the operator has not seen it. */
    public static Optional<Workload> workloadOf(Handle sql, String node, String namespace, String name, Instant since) {
        return sql.select("""
                SELECT uid FROM spans CROSS JOIN owners
                WHERE node = ? AND ends > ? AND uid = SUBSTR(object, ?) AND namespace = ? AND name = ?
                ORDER BY ends DESC LIMIT 1""", node, since.getEpochSecond(), Span.POD.length() + 1, namespace, name)
                .mapTo(String.class)
                .findOne()
                .flatMap(uid -> {
                    var owners = new Owners();
                    owners.load(sql, Set.of(uid));
                    return owners.workloadOf(uid);
                });
    }
}
