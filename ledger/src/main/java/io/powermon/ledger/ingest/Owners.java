package io.powermon.ledger.ingest;

import static java.util.stream.Collectors.toSet;

import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.GroupKey;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Stores the controller of each pod, ReplicaSet and Job, and gives a pod's workload and Job from that, also after the
 * pod is deleted.
 */
public final class Owners {
    private final Map<String, Ownership> byUid = new HashMap<>();

    private Owners() {}

    /** An object that was orphaned on its way out keeps the controller that it had. */
    public static void note(Sql sql, Collection<Ownership> objects, Instant now) throws SQLException {
        sql.updateEach("""
                INSERT INTO owners VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (uid) DO UPDATE
                SET owner_uid = COALESCE(excluded.owner_uid, owners.owner_uid),
                    owner_kind = COALESCE(excluded.owner_kind, owners.owner_kind),
                    owner_name = COALESCE(excluded.owner_name, owners.owner_name), noted = excluded.noted""", objects, object -> {
            Optional<Ownership.Controller> controller = Optional.ofNullable(object.controller());
            return Sql.row(
                    GroupKey.storable(object.uid()),
                    object.namespace(),
                    object.name(),
                    controller
                            .map(Ownership.Controller::uid)
                            .map(GroupKey::storable)
                            .orElse(null),
                    controller
                            .map(Ownership.Controller::kind)
                            .map(GroupKey::storable)
                            .orElse(null),
                    controller
                            .map(Ownership.Controller::name)
                            .map(GroupKey::storable)
                            .orElse(null),
                    now.getEpochSecond());
        });
    }

    static Owners of(Sql sql, Set<String> podUids) throws SQLException {
        var owners = new Owners();
        owners.load(sql, podUids.stream().map(GroupKey::storable).collect(toSet()));
        owners.load(
                sql,
                owners.byUid.values().stream()
                        .map(Ownership::controller)
                        .filter(Objects::nonNull)
                        .map(Ownership.Controller::uid)
                        .collect(toSet()));
        return owners;
    }

    private void load(Sql sql, Set<String> uids) throws SQLException {
        sql.queryIn(
                "SELECT uid, namespace, name, owner_uid, owner_kind, owner_name FROM owners WHERE uid", uids, row -> {
                    var controller = row.getString(4) == null
                            ? null
                            : new Ownership.Controller(row.getString(4), row.getString(5), row.getString(6));
                    byUid.put(
                            row.getString(1),
                            new Ownership(row.getString(1), row.getString(2), row.getString(3), controller));
                });
    }

    /** A pod that the operator never saw stands for itself, under the name that its node knew. */
    GroupKey workloadOf(PodShare pod) {
        Ownership noted = byUid.get(pod.uid());
        if (noted == null) {
            return pod.namespace() == null || pod.name() == null
                    ? GroupKey.overhead(Dimension.workload, GroupKey.UNASSIGNED)
                    : GroupKey.of(Dimension.workload, pod.namespace(), "Pod", pod.name());
        }
        Ownership.Controller controller = noted.controller();
        if (controller == null) {
            return GroupKey.of(Dimension.workload, noted.namespace(), "Pod", noted.name());
        }
        Ownership.Controller top = Optional.ofNullable(byUid.get(controller.uid()))
                .map(Ownership::controller)
                .orElse(controller);
        return GroupKey.of(Dimension.workload, noted.namespace(), top.kind(), top.name());
    }

    Optional<JobTotals.Job> jobOf(PodShare pod) {
        Ownership noted = byUid.get(pod.uid());
        Ownership.Controller controller = noted == null ? null : noted.controller();
        return noted == null || controller == null || !controller.kind().equals("Job")
                ? Optional.empty()
                : Optional.of(new JobTotals.Job(controller.uid(), noted.namespace(), controller.name()));
    }
}
