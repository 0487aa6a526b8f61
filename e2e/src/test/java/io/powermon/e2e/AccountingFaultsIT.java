package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The packaged operator's accounting, when a node, a tenant or the database misbehaves. */
@Tag("ledger")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AccountingFaultsIT {
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);
    private static final String JOULES = "powermon.io/energy-joules";
    private static final String CAVEAT = "powermon.io/energy-caveat";

    private final Page page = new Page();
    private final Instant recent = Periods.quarterOf(Instant.now()).minus(ofMinutes(15));
    private Store store;
    private ControlPlane kube;
    private FakeAgents agents;
    private LedgerRig ledger;
    private Daemon operator;

    @BeforeAll
    void start() throws Exception {
        store = new Store(Store.Kind.POSTGRES);
        kube = store.install("accounting.annotateJobs=true", "metrics.tenants=true");
        agents = new FakeAgents(kube);
        kube.applyMonitor("all", "{}");
        ledger = new LedgerRig(store.open(), ZoneOffset.UTC, recent.minus(ofDays(3)));
        ledger.ingest(Periods.recordOf("early", quarter(1, ledger.now)));
        ledger.now = Instant.now();
        store.psql("UPDATE bounds SET last_write = 4e9, days_since = 4e9, quarters_since = 4e9");

        // As an operator that does not name the Job leaves it. The ledger has no note of this one.
        Resource<Job> annotated = createJob("default", "annotated", Map.of());
        finish(annotated);
        Instant created = Instant.parse(annotated.require().getMetadata().getCreationTimestamp());
        eventually(() -> assertThat(Instant.now()).isAfter(created.plusSeconds(1)));
        annotated.patch(MERGE, kube.json("{metadata: {annotations: {%s: '777'}}}".formatted(JOULES)));

        operator = store.startOperator(kube, page);
        eventually(
                () -> assertThat(operator.metrics().sum("powermon_ledger_up")).isEqualTo(1));
    }

    @AfterAll
    void stop() {
        agents.close();
        ledger.close();
        kube.close();
        store.close();
    }

    private void addNode(String node, Instant itsTime) {
        kube.addNode(node, Map.of());
        agents.report(
                node, FakeAgents.measuring(100, Scope.Node) + ", reportTime: '%s'".formatted(Api.timestamp(itsTime)));
        eventually(() -> assertThat(kube.report(node).watts()).isEqualTo(100));
    }

    private void offer(String node, Period... periods) {
        var record = new EnergyRecord();
        record.getMetadata().setName(node);
        record.setSpec(Periods.recordOf(node, periods).content());
        kube.client.resource(record).create();
    }

    private void awaitReceipt(String node) {
        eventually(() -> assertThat(kube.nodePower(node).getSpec().receipt()).isNotNull());
    }

    private Resource<Job> createJob(String namespace, String name, Map<String, String> annotations) {
        kube.client
                .resource(new JobBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName(name)
                        .withAnnotations(annotations)
                        .endMetadata()
                        .withNewSpec()
                        .withNewTemplate()
                        .withSpec(FakeAgents.pod(name, null, "")
                                .getSpec()
                                .edit()
                                .withRestartPolicy("Never")
                                .build())
                        .endTemplate()
                        .endSpec()
                        .build())
                .create();
        return kube.client.batch().v1().jobs().inNamespace(namespace).withName(name);
    }

    /** So long ago that its energy is overdue. */
    private void finish(Resource<Job> job) {
        job.subresource("status")
                .patch(
                        MERGE,
                        kube.json(
                                "{status: {succeeded: 1, startTime: 'THEN', completionTime: 'THEN', conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True', lastTransitionTime: 'THEN'}]}}"
                                        .replace(
                                                "THEN",
                                                Api.timestamp(Instant.now().minus(ofHours(1))))));
    }

    private static Map<String, String> annotationsOf(Resource<Job> job) {
        return job.require().getMetadata().getAnnotations();
    }

    @Test
    void aLedgerThatWasWrittenInTheFutureReturnsWhenTheOperatorStarts() {
        assertThat(page.report("by=node").where("node", "early").joules()).isEqualTo(30);
    }

    @Test
    void aNodeWhoseClockIsADayBehindIsToldFromOneWithABacklog() throws Exception {
        addNode("behind", Instant.now().minus(ofDays(1)));
        addNode("backlog", Instant.now());
        for (String node : List.of("behind", "backlog")) {
            offer(node, quarter(1, recent.minus(ofDays(1))));
            awaitReceipt(node);
        }

        Table lately = Table.parse(page.get(
                        "/api/v1/report?format=csv&by=node&from=%s&to=%s".formatted(recent, recent.plus(ofMinutes(15))))
                .body());
        assertThat(lately.where("node", "behind").joules()).isEqualTo(30);
        assertThat(lately.where("node", "backlog").joules()).isZero();
        assertThat(page.report("by=node").where("node", "backlog").joules()).isEqualTo(30);
        assertThat(ledger.nodeProblems()).containsKey("behind").doesNotContainKey("backlog");
        eventually(() -> assertThat(kube.condition("all", "Accounting"))
                .startsWith("False AccountingFailing: behind")
                .contains("24 hours behind"));
        assertThat(operator.metrics().sum("powermon_accounting_failing_nodes")).isEqualTo(1);
    }

    @Test
    void aJobLosesAnotherJobsFiguresAndKeepsItsOwn() {
        Resource<Job> annotated =
                kube.client.batch().v1().jobs().inNamespace("default").withName("annotated");
        Resource<Job> copy = createJob("default", "copy", annotationsOf(annotated));
        eventually(() -> assertThat(annotationsOf(copy)).as("while it runs").doesNotContainKey(JOULES));
        finish(copy);
        eventually(() -> assertThat(annotationsOf(copy)).containsEntry(CAVEAT, "none of its time was measured"));

        Resource<Job> second = createJob("default", "second-copy", annotationsOf(copy));
        finish(second);
        eventually(() -> assertThat(annotationsOf(second))
                .containsKey(CAVEAT)
                .containsEntry(
                        "powermon.io/energy-job-uid",
                        second.require().getMetadata().getUid()));
        assertThat(annotationsOf(annotated)).isEqualTo(Map.of(JOULES, "777"));
    }

    @Test
    void aTenantsSlowWebhookHoldsUpOnlyItsOwnJobs() throws Exception {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            kube.kubectl("create namespace slow");
            kube.apply("""
                    {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: slow},
                     webhooks: [{name: slow.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30,
                      clientConfig: {url: 'https://127.0.0.1:%d'}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: slow}},
                      rules: [{apiGroups: [batch], apiVersions: [v1], operations: [UPDATE], resources: [jobs]}]}]}""".formatted(silent.getLocalPort()));
            for (int n = 0; n < 25; n++) {
                finish(createJob("slow", "job-" + n, Map.of()));
            }
            silent.setSoTimeout(180_000);
            try (Socket firstCall = silent.accept()) {
                addNode("busy", Instant.now());
                offer("busy", quarter(1, recent));
                Resource<Job> other = createJob("default", "other-tenant", Map.of());
                finish(other);

                awaitReceipt("busy");
                eventually(() -> assertThat(annotationsOf(other)).containsKey(CAVEAT));
                assertThat(operator.log().lines().filter(line -> line.contains("cannot annotate Job slow/")))
                        .as("neither waited for the slow tenant's Jobs")
                        .hasSizeLessThan(3);
            }
        }
    }

    @Test
    void aPodThatIsDeletedByForceEndsAtItsOwnTime() {
        // The finalizer holds back the watch's deletion, as a lost connection would.
        Pod held = FakeAgents.pod("forced", "n1", "");
        held.getMetadata().setLabels(Map.of());
        held.getMetadata().setFinalizers(List.of("example.com/held"));
        Resource<Pod> pod = kube.client.resource(held);
        String end = "SELECT ends FROM spans WHERE object = 'pod/%s'"
                .formatted(pod.create().getMetadata().getUid());
        eventually(() -> assertThat(store.psql(end)).isEqualTo(Long.toString(Span.OPEN)));

        pod.withGracePeriod(0).delete();

        Instant deleted = Instant.parse(pod.require().getMetadata().getDeletionTimestamp());
        eventually(() -> assertThat(store.psql(end)).isEqualTo(Long.toString(deleted.getEpochSecond())));
    }

    @Test
    void aFrozenDatabaseIsNoticedAndNothingWaitsForIt() throws Exception {
        String month = "powermon_namespace_month_energy_joules{";
        addNode("before", Instant.now());
        addNode("meanwhile", Instant.now());
        offer("before", quarter(1, Periods.quarterOf(Instant.now())));
        eventually(() -> assertThat(operator.metrics().text()).contains(month));

        try (LedgerSnapshot lock = ledger.database.snapshot()) {
            // It keeps a report in its query until the database is frozen.
            lock.sql().execute("LOCK TABLE buckets");
            var running = request("/api/v1/report?by=node");
            eventually(() -> assertThat(
                            store.psql(
                                    "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'SELECT id, starts, ends FROM buckets%'"))
                    .isNotEqualTo("0"));
            store.postgres("freeze");
            try {
                offer("meanwhile", quarter(1, recent, pod("lab", "meanwhile", 70, 0)));
                var replies = Stream.concat(
                                Stream.of(running),
                                Stream.of("/history", "/history", "/api/v1/report", "/api/v1/report")
                                        .map(this::request))
                        .toList();
                eventually(() -> assertThat(replies).allMatch(CompletableFuture::isDone));
                assertThat(replies).map(reply -> reply.join().statusCode()).containsOnly(503);

                eventually(() -> assertThat(kube.condition("all", "Accounting")).startsWith("False LedgerFailing"));
                eventually(() -> assertThat(operator.metrics().text())
                        .contains("powermon_ledger_up 0")
                        .doesNotContain(month));
                assertThat(page.get("/").statusCode()).isEqualTo(200);
            } finally {
                store.postgres("thaw");
            }
        }
        eventually(() -> assertThat(
                        page.report("by=namespace").where("namespace", "lab").joules())
                .isEqualTo(70));
        eventually(() -> {
            var metrics = operator.metrics();
            assertThat(metrics.sum("powermon_ledger_up")).isEqualTo(1);
            assertThat(metrics.text()).contains(month);
        });
    }

    private CompletableFuture<HttpResponse<String>> request(String path) {
        return CompletableFuture.supplyAsync(() -> page.get(path), task -> new Thread(task).start());
    }
}
