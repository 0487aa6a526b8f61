package io.powermon.operator.accounting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.operator.config.TestConfig;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.scheduling.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerWatchTest {
    @TempDir
    Path root;

    private Ledger ledger;
    private OwnerWatch owners;

    /** The database cannot be opened until a test creates its folder. */
    @BeforeEach
    void start() {
        ledger = new Ledger(TestConfig.withLedgerIn(root.resolve("ledger")), new FakeClock());
        owners = new OwnerWatch(ledger, null);
    }

    private void createDatabaseFolder() throws IOException {
        Files.createDirectory(root.resolve("ledger"));
    }

    private void see(Class<? extends HasMetadata> kind, String name, String metadata) {
        owners.onWorkload(Fixtures.parse(
                "{metadata: {namespace: lab, name: %1$s, uid: %1$s, %2$s}}".formatted(name, metadata), kind));
    }

    private void seePods(int count) {
        for (int i = 0; i < count; i++) {
            var metadata = new ObjectMeta();
            metadata.setNamespace("lab");
            metadata.setName("p" + i);
            metadata.setUid("p" + i);
            owners.onWorkload(new Pod("v1", "Pod", metadata, null, null));
        }
    }

    private List<String> rows(String query) {
        try (LedgerSnapshot snapshot = ledger.snapshot()) {
            return snapshot.sql()
                    .select(query)
                    .map((row, context) -> row.getString(1) + " " + row.getString(2))
                    .list();
        }
    }

    @Test
    void everyPodIsWrittenAndOtherKindsOnlyWithAController() throws Exception {
        createDatabaseFolder();
        see(
                Pod.class,
                "web-1",
                "ownerReferences: [{uid: x, kind: X, name: x}, {uid: rs, kind: ReplicaSet, name: rs, controller: true}]");
        see(Pod.class, "bare", "");
        see(ReplicaSet.class, "rs", "ownerReferences: [{uid: d, kind: Deployment, name: web, controller: true}]");
        see(Job.class, "by-hand", "");

        assertThat(owners.flush()).isTrue();
        assertThat(rows("SELECT uid, owner_name FROM owners")).containsOnly("web-1 rs", "bare null", "rs web");
    }

    @Test
    void aStaticPodGoesByItsHashAndIsItsOwnWorkload() throws Exception {
        createDatabaseFolder();
        String hash = "ab".repeat(16);
        see(
                Pod.class,
                "etcd",
                "annotations: {kubernetes.io/config.mirror: " + hash
                        + "}, ownerReferences: [{uid: n, kind: Node, name: n1, controller: true}]");

        owners.flush();
        assertThat(rows("SELECT uid, owner_name FROM owners")).containsOnly(hash + " null");
    }

    @Test
    void aFinishedJobIsWrittenIfJobsAreAnnotated() throws Exception {
        createDatabaseFolder();
        owners = new OwnerWatch(
                ledger, new JobAnnotator(new FakeAccountingClient(new FakeClock()), ledger, 50, new FakeClock()));
        owners.onWorkload(Fixtures.parse("""
                {metadata: {namespace: lab, name: train, uid: train}, status: {succeeded: 2,
                  conditions: [{type: Complete, status: 'True', lastTransitionTime: '2026-01-01T12:00:00Z'}]}}""", Job.class));

        owners.flush();
        assertThat(rows("SELECT uid, pods FROM jobs")).containsOnly("train 2");
    }

    @Test
    void ownersWaitWhileTheDatabaseIsAwayAndAnOverflowAsksForANewList() throws Exception {
        seePods(40_001);
        assertThatThrownBy(owners::flush).isInstanceOf(JdbiException.class);

        createDatabaseFolder();
        assertThat(owners.flush()).isFalse();
        assertThat(rows("SELECT namespace, COUNT(*) FROM owners GROUP BY namespace"))
                .containsOnly("lab 40000");
        assertThat(owners.flush()).isTrue();
    }
}
