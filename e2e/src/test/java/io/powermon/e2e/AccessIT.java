package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page's Service on two replicas with TLS, as two tenants, an admin and strangers meet it on a real API server. */
@Tag("ledger")
class AccessIT {
    private static final List<String> REPLICAS = List.of("127.0.0.2", "127.0.0.3");
    private static final List<String> FILES =
            List.of("/api/v1/openapi.json", "/page.css", "/page.js", "/icon.svg", "/htmx.js");
    private static final List<String> OF_A_NAMESPACE = List.of(
            "/workloads",
            "/sections/workloads",
            "/workload",
            "/sections/workload",
            "/download",
            "/api/v1/report",
            "/months",
            "/sections/months",
            "/api/v1/months",
            "/pods",
            "/api/v1/pods");
    /** {@link BillingIT} tries these. */
    private static final List<String> WITH_A_ROLE_OF_THEIR_OWN =
            List.of("/api/v1/backup", "/api/v1/tariffs/price", "/api/v1/tariffs/co2", "/api/v1/tariffs/pue");

    private static final List<String> OF_THE_CLUSTER = List.of(
            "/",
            "/live",
            "/problems",
            "/nodes",
            "/node",
            "/budgets",
            "/group",
            "/sections/group",
            "/history",
            "/api/v1/history",
            "/sections/node",
            "/waste",
            "/sections/waste");

    private final int port = new Page().port();
    private final Page forwarded = new Page();

    @AutoClose
    final Store store = new Store(Store.Kind.POSTGRES);

    @AutoClose
    final ControlPlane kube = store.install(
            "page.service.enabled=true,page.service.tlsSecretName=tls,operator.replicas=2,accounting.labels={team},accounting.currency=EUR,accounting.clusterName=hpc");

    private final Path tls = kube.folder.resolve("tls");
    private HttpClient http;

    @Test
    void everyCallerGetsExactlyWhatItShould() throws Exception {
        String admin =
                account("default", "admin", "clusterrolebinding admin-reports --clusterrole powermon-cluster-reports");
        String optics = tenant("optics");
        String lasers = tenant("lasers");
        fillLedger();
        http = clientThatTrusts(kube.folder.resolve("ca.crt"));
        try (var agents = new FakeAgents(kube)) {
            kube.addNode("host-1", Map.of("rack", "a"));
            kube.applyMonitor("all", "{}");
            kube.applyBudget("racks", "{perLabel: rack, limitWatts: 900}");
            agents.report(
                    "host-1",
                    FakeAgents.measuring(354, Scope.Node)
                            + ", topPods: [{namespace: lasers, name: lasers-job, watts: 222}, {namespace: optics, name: lens, watts: 111}]");
            Daemon leader = startReplica(0, forwarded.jvmOption());
            eventually(() -> assertThat(forwarded.get("/live").body())
                    .as("with no TLS Secret yet")
                    .contains("354 W"));
            issueCertificate("first");
            startReplica(1);
            for (String replica : REPLICAS) {
                eventually(() -> assertThat(get(replica, admin, "/live").body()).contains("354 W"));
                everyRoute(replica, admin, Map.of("optics", optics, "lasers", lasers));
            }
            aTenantLearnsNothingOfTheOther(optics);
            aTenantGetsItsOwnPodsFromEitherReplica(optics);
            repliesAreAsTheDocumentSays(admin);
            oneCallerCannotStarveAnother(optics, lasers);
            aRenewedCertificateIsTakenUp(admin);

            kube.shell.line("kill -STOP " + leader.pid());
            HttpResponse<String> passedOn = get(REPLICAS.get(1), admin, "/live");
            assertRefused(passedOn, 503);
            assertThat(passedOn.body()).contains("only the leading replica has live figures, and it does not answer");
            leader.kill();
            assertThat(get(REPLICAS.get(1), admin, "/api/v1/report").body()).contains("optics", "lasers");
            eventually(() ->
                    assertThat(get(REPLICAS.get(1), admin, "/live").body()).contains("354 W"));
        }
        kube.kubectl("-n lasers delete rolebinding reports");
        eventually(() -> assertThat(get(REPLICAS.get(1), lasers, "/api/v1/report?namespace=lasers")
                        .statusCode())
                .isEqualTo(403));
        kube.control("stop-api");
        eventually(
                () -> assertThat(get(REPLICAS.get(1), admin, "/api/v1/report").body())
                        .contains("503", "access cannot be checked"));
    }

    private String tenant(String namespace) {
        kube.kubectl("create namespace " + namespace);
        return account(namespace, "billing", "rolebinding reports --clusterrole powermon-namespace-reports");
    }

    /** Returns its token. */
    private String account(String namespace, String name, String binding) {
        kube.kubectl("-n %s create serviceaccount %s".formatted(namespace, name));
        kube.kubectl("-n %1$s create %2$s --serviceaccount %1$s:%3$s".formatted(namespace, binding, name));
        return kube.kubectl("-n %s create token %s".formatted(namespace, name)).strip();
    }

    /** The same token, signed by the cluster's key with another end. */
    private String endingAt(String token, Instant end) {
        var base64 = Base64.getUrlEncoder().withoutPadding();
        String[] parts = token.split("\\.", -1);
        String claims = new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8)
                .replaceAll("\"(iat|nbf)\":\\d+", "\"$1\":1000000000")
                .replaceAll("\"exp\":\\d+", "\"exp\":" + end.getEpochSecond());
        String signed = parts[0] + "." + base64.encodeToString(claims.getBytes(UTF_8));
        return signed + "."
                + kube.shell.feed(
                        signed,
                        "sh",
                        "-c",
                        "openssl dgst -sha256 -sign \"$0\" | basenc --base64url -w0 | tr -d =",
                        kube.folder + "/sa.key");
    }

    /** The second quarter hour was stored without labels. */
    private void fillLedger() {
        Instant start = Periods.quarterOf(Instant.now()).minusSeconds(1800);
        try (var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, start)) {
            ledger.labels = new StoredLabels(List.of("team"), List.of(), 1000);
            ledger.members(start, "host-1");
            ledger.observe(
                    Seen.namespace("optics", Map.of("team", "optics-team"), start),
                    Seen.namespace("lasers", Map.of("team", "lasers-team"), start));
            ledger.now = Instant.now();
            ledger.addMinutes(new GroupKey("racks", "a"), start, 10, 900, minute -> 354);
            for (int quarter = 0; quarter < 2; quarter++) {
                ledger.ingest(Periods.recordOf(
                        "host-1",
                        Periods.quarter(
                                quarter + 1,
                                start.plusSeconds(900L * quarter),
                                Periods.pod("optics", "job", 3600, 0),
                                Periods.pod("lasers", "lasers-job", 7_777_777, 0))));
                ledger.labels = StoredLabels.NONE;
            }
        }
    }

    private void issueCertificate(String name) throws IOException {
        Files.createDirectories(tls);
        kube.shell.line(
                "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout %1$s/tls.key -out %1$s/tls.crt -subj /CN=%2$s -CA %3$s/ca.crt -CAkey %3$s/ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:%4$s"
                        .formatted(tls, name, kube.folder, String.join(",IP:", REPLICAS)));
    }

    private static HttpClient clientThatTrusts(Path authority) throws Exception {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (var in = Files.newInputStream(authority)) {
            trusted.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        var context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .sslContext(context)
                .version(HttpClient.Version.HTTP_1_1)
                .build();
    }

    private Daemon startReplica(int number, String... options) {
        String name = "operator-" + number;
        kube.apply(
                "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: %s}, spec: {serviceAccountName: powermon-operator, containers: [{name: operator, image: none}]}}"
                        .formatted(name, Project.NAMESPACE));
        kube.kubectl("-n %s patch pod %s --subresource status -p {\"status\":{\"podIP\":\"%s\"}}"
                .formatted(Project.NAMESPACE, name, REPLICAS.get(number)));
        return kube.startOperator(
                name,
                "-Dpowermon.service.port=%d -Dpowermon.service.address=%s -Dpowermon.service.tls-folder=%s %s"
                        .formatted(port, REPLICAS.get(number), tls, String.join(" ", options)));
    }

    private HttpResponse<String> getOnce(String replica, String token, String path)
            throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create("https://" + replica + ":" + port + path));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return http.send(request.header("Accept", "text/html,*/*").build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Waits out the rate limits. */
    private HttpResponse<String> get(String replica, String token, String path) {
        var reply = new AtomicReference<HttpResponse<String>>();
        eventually(() -> {
            reply.set(getOnce(replica, token, path));
            assertThat(reply.get().statusCode()).isNotEqualTo(429);
        });
        return reply.get();
    }

    private static String addressOf(String route, String namespace) {
        if (route.equals("/api/v1/history")) {
            return route + "?budget=racks&group=a";
        } else if (route.equals("/api/v1/pods")) {
            return route + "?namespace=" + namespace;
        }
        String name = route.endsWith("group") ? "a" : route.endsWith("node") ? "host-1" : "job";
        return route + "?namespace=" + namespace + "&from=2020-01-01"
                + (route.startsWith("/api/") ? "" : "&budget=racks&kind=Pod&name=" + name);
    }

    private void everyRoute(String replica, String admin, Map<String, String> tenants) throws IOException {
        List<String> routes = Stream.of(FILES, OF_A_NAMESPACE, OF_THE_CLUSTER)
                .flatMap(List::stream)
                .toList();
        String source =
                Files.readString(Project.ROOT.resolve("operator/src/main/java/io/powermon/operator/web/Routes.java"));
        assertThat(Pattern.compile("\\(\\s*\"(/[^\"]*)\"")
                        .matcher(source)
                        .results()
                        .map(path -> path.group(1))
                        .filter(path -> !WITH_A_ROLE_OF_THEIR_OWN.contains(path)))
                .containsExactlyInAnyOrderElementsOf(routes);
        String expired = endingAt(admin, Instant.now().minusSeconds(600));
        assertThat(get(replica, endingAt(admin, Instant.now().plusSeconds(600)), "/")
                        .statusCode())
                .isEqualTo(200);

        for (String route : routes) {
            String path = addressOf(route, "optics");
            assertThat(get(replica, admin, path).statusCode()).as(path).isEqualTo(200);
            for (String token : new String[] {null, expired, "made-up"}) {
                assertRefused(get(replica, token, path), 401);
            }
            tenants.forEach((own, token) -> {
                String other = own.equals("optics") ? "lasers" : "optics";
                HttpResponse<String> ofOwn = get(replica, token, addressOf(route, own));
                assertThat(ofOwn.statusCode()).as(path).isEqualTo(OF_THE_CLUSTER.contains(route) ? 403 : 200);
                assertThat(ofOwn.body()).as(path).doesNotContain(other, "host-1", "354 W");
                if (!FILES.contains(route)) {
                    assertRefused(get(replica, token, addressOf(route, other)), 403);
                    assertRefused(get(replica, token, addressOf(route, "")), 403);
                }
            });
        }
        assertRefused(get(replica, null, "/api/v1/nothing"), 401);
        assertRefused(get(replica, admin, "/api/v1/nothing"), 404);
    }

    private static void assertRefused(HttpResponse<String> reply, int status) {
        assertThat(reply.statusCode()).as("%s", reply.uri()).isEqualTo(status);
        assertThat(reply.body()).doesNotContain("host-1", "-team", "-job", "Wh");
        if (reply.uri().getPath().startsWith("/api/")) {
            assertThat(Samples.parse(reply.body()).get("status").asInt()).isEqualTo(status);
        }
    }

    private void aTenantLearnsNothingOfTheOther(String optics) {
        Function<String, HttpResponse<String>> report =
                query -> get(REPLICAS.get(0), optics, "/api/v1/report?format=csv&" + Page.ALL_TIME + "&" + query);
        for (String by : List.of("namespace", "workload", "label:team")) {
            for (String more :
                    List.of("idle=apart", "idle=shared", "idle=reserved", "step=hour", "label=team=optics-team")) {
                String csv =
                        report.apply("namespace=optics&by=" + by + "&" + more).body();
                assertThat(csv).doesNotContain("lasers", "host-1", "2.16", "7777");
                assertThat(Table.parse(csv).joules()).as(csv).isIn(3600L, 7200L);
            }
        }
        assertThat(report.apply("namespace=optics&label=team=lasers-team").body())
                .isEqualTo(report.apply("namespace=optics&label=team=nobody").body());
        assertThat(report.apply("namespace=lasers").body().replace("lasers", "nowhere"))
                .isEqualTo(report.apply("namespace=nowhere").body());
        for (String query : List.of(
                "namespace=optics&by=node",
                "namespace=optics&by=monitor",
                "namespace=optics&by=node-label:rack",
                "namespace=optics&node=host-1",
                "namespace=optics&node-label=rack=a",
                "namespace=(system)",
                "namespace=optics&namespace=lasers",
                "namespace=optics;namespace=lasers",
                "namespace=&namespace=lasers",
                "Namespace=lasers&namespace=optics",
                "namespace=optics&NAMESPACE=lasers")) {
            HttpResponse<String> reply = report.apply(query);
            assertThat(reply.statusCode()).as(query).isIn(400, 403);
            assertRefused(reply, reply.statusCode());
        }
    }

    private void aTenantGetsItsOwnPodsFromEitherReplica(String optics) {
        for (String replica : REPLICAS) {
            JsonNode pods = Samples.parse(get(replica, optics, "/api/v1/pods?namespace=optics")
                            .body())
                    .get("pods");
            assertThat(pods.toString().replace('"', '\''))
                    .matches(
                            "\\[\\{'namespace':'optics','name':'lens','watts':111,'lower_bound':false,'age_seconds':\\d+}]");
            for (String query : List.of(
                    "namespace=optics&namespace=lasers",
                    "Namespace=lasers&namespace=optics",
                    "namespace=optics&NAMESPACE=lasers")) {
                assertThat(get(replica, optics, "/api/v1/pods?" + query).statusCode())
                        .as(query)
                        .isIn(400, 403);
                assertThat(get(replica, optics, "/pods?" + query).body())
                        .as(query)
                        .doesNotContain("lasers-job", "222 W");
            }
        }
    }

    private void repliesAreAsTheDocumentSays(String admin) {
        JsonNode schemas = Samples.parse(
                        get(REPLICAS.get(0), admin, "/api/v1/openapi.json").body())
                .at("/components/schemas");
        Set<String> ofReport = new HashSet<>();
        Set<String> ofRow = new HashSet<>();
        for (String by : List.of("workload", "node", "monitor")) {
            JsonNode report = Samples.parse(get(
                            REPLICAS.get(0),
                            admin,
                            "/api/v1/report?from=2020-01&step=month&overhead=shared&pue=1&price=1&co2=1&by=" + by)
                    .body());
            report.fieldNames().forEachRemaining(ofReport::add);
            report.at("/rows/0").fieldNames().forEachRemaining(ofRow::add);
        }
        assertThat(schemas.at("/Report/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(ofReport);
        assertThat(schemas.at("/Row/properties").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(ofRow);
        JsonNode history = Samples.parse(get(REPLICAS.get(0), admin, "/api/v1/history?budget=racks&group=a")
                .body());
        JsonNode pods =
                Samples.parse(get(REPLICAS.get(0), admin, "/api/v1/pods").body());
        Map.of("History", history, "HistoryRow", history.get("summary"), "Pods", pods)
                .forEach((schema, reply) -> assertThat(
                                schemas.get(schema).get("properties").fieldNames())
                        .toIterable()
                        .containsExactlyElementsOf(reply::fieldNames));
    }

    private void oneCallerCannotStarveAnother(String flooding, String other) throws Exception {
        HttpResponse<String> reply = getOnce(REPLICAS.get(0), flooding, "/api/v1/report?namespace=guess");
        for (int guess = 0; guess < 2000 && reply.statusCode() != 429; guess++) {
            reply = getOnce(REPLICAS.get(0), flooding, "/api/v1/report?namespace=guess-" + guess);
        }
        assertRefused(reply, 429);
        assertThat(reply.headers().firstValue("Retry-After")).isPresent();
        assertThat(getOnce(REPLICAS.get(0), other, "/api/v1/report?namespace=lasers")
                        .statusCode())
                .isEqualTo(200);
    }

    private void aRenewedCertificateIsTakenUp(String admin) throws IOException {
        issueCertificate("second");
        eventually(() -> {
            http = clientThatTrusts(kube.folder.resolve("ca.crt"));
            HttpResponse<String> reply = getOnce(REPLICAS.get(1), admin, "/live");
            assertThat(reply.sslSession().orElseThrow().getPeerPrincipal().getName())
                    .isEqualTo("CN=second");
            assertThat(reply.body()).contains("354 W");
        });
    }
}
