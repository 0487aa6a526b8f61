package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.WaitUntilState;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.e2e.rig.Browser;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.backup.Restore;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.csv.HourlyFile;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Month end on a real API server, with the examples' own scripts: prices, closing, the export and a backup. */
@Tag("ledger")
@SuppressWarnings("TimeInStaticInitializer") // the operator runs on the real clock
class BillingIT extends Story {
    private static final YearMonth MONTH = YearMonth.now(ZoneOffset.UTC).minusMonths(1);
    private static final Instant LAST_HOUR = MONTH.atEndOfMonth().atTime(23, 0).toInstant(ZoneOffset.UTC);
    private static final String PRICE = "/api/v1/tariffs/price?unit=MWh";
    private static final String BILL =
            "/api/v1/report?format=csv&by=workload&from=%s&to=%s".formatted(MONTH, MONTH.plusMonths(1));

    private final Page forwarded = new Page();
    private final Page service = new Page();
    private final Map<String, String> tokens = new HashMap<>();
    private Store store;
    private ControlPlane kube;
    private Daemon operator;

    @BeforeAll
    void start() {
        store = new Store(Store.Kind.SQLITE);
        kube = store.install("page.service.enabled=true,accounting.closeAfterDays=0,accounting.currency=EUR");
        try (var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, LAST_HOUR.plusSeconds(900))) {
            ledger.ingest(Periods.recordOf(
                    "gone", Periods.quarter(1, LAST_HOUR, Periods.pod("optics", "job", 3_600_000, 0))));
            ledger.load(Factor.price, new TreeMap<>(Map.of(LAST_HOUR.getEpochSecond() - 3600, BigDecimal.ONE)));
        }
        kube.kubectl("create namespace billing");
        kube.kubectl("apply -f " + Project.path("examples"));
        kube.kubectl("create namespace optics");
        kube.kubectl("-n billing create serviceaccount tenant");
        kube.kubectl(
                "-n optics create rolebinding reports --clusterrole powermon-namespace-reports --serviceaccount billing:tenant");
        for (String account : List.of("load-prices", "backup", "monthly-export", "tenant")) {
            tokens.put(
                    account, kube.kubectl("-n billing create token " + account).strip());
        }
        kube.addNode("n1", Map.of());
        kube.applyMonitor("all", "{}");
        startOperator("");
    }

    private void startOperator(String option) {
        operator = store.startOperator(
                kube,
                forwarded,
                "-Dpowermon.service.port=" + service.port(),
                "-Dpowermon.service.address=127.0.0.1",
                option);
        eventually(() -> assertThat(send(service, "monthly-export", BILL, null).statusCode())
                .isEqualTo(200));
    }

    @AfterAll
    void stop() {
        kube.close();
        store.close();
    }

    /** A PUT if there is a body. */
    private HttpResponse<String> send(Page port, String account, String path, BodyPublisher body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(port.url(path)));
        if (account != null) {
            request.header("Authorization", "Bearer " + tokens.get(account));
        }
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send((body == null ? request : request.PUT(body)).build(), HttpResponse.BodyHandlers.ofString());
    }

    private static BodyPublisher priceOf(int price) {
        return BodyPublishers.ofString(LAST_HOUR + ";" + price);
    }

    /** Runs an example's script in the control plane's folder, and returns what it printed and its exit code. */
    private String runExample(String name) throws IOException {
        List<String> command = kube.client
                .batch()
                .v1()
                .cronjobs()
                .inNamespace("billing")
                .withName(name)
                .require()
                .getSpec()
                .getJobTemplate()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getCommand();
        Path token = Files.writeString(kube.folder.resolve(name + ".token"), tokens.get(name));
        return kube.shell.run(
                "env",
                "-C",
                kube.folder.toString(),
                "no_proxy=*",
                "POWERMON=" + service.url(""),
                "TOKEN_FILE=" + token,
                "PRICES=" + kube.folder.resolve("published.csv").toUri(),
                "sh",
                "-c",
                "\"$@\" 2>&1; echo \"exit $?\"",
                "sh",
                command.get(0),
                command.get(1),
                command.get(2));
    }

    private String cost() {
        return Table.parse(forwarded.get(BILL).body())
                .where("workload", "job")
                .column("cost")
                .get(0);
    }

    @Test
    @Order(1)
    void aMonthWithoutItsPricesWaitsAndIsNotExported() throws IOException {
        eventually(() -> assertThat(kube.condition("all", "MonthsClosed"))
                .startsWith("False Waiting: " + MONTH)
                .contains("no price"));
        assertThat(runExample("monthly-export")).contains("not closed", "exit 1");
    }

    @Test
    @Order(2)
    void eachRoleGetsItsOwnRoutesOnBothPorts() {
        for (Page port : List.of(service, forwarded)) {
            for (String account : Arrays.asList(null, "tenant", "monthly-export", "backup", "load-prices")) {
                int refusal = account == null ? 401 : 403;
                // It waits out the rate limits.
                eventually(() -> {
                    assertThat(send(port, account, "/api/v1/backup", null).statusCode())
                            .as(account)
                            .isEqualTo("backup".equals(account) ? 200 : refusal);
                    for (Factor factor : Factor.values()) {
                        assertThat(send(port, account, "/api/v1/tariffs/" + factor, BodyPublishers.ofString("junk"))
                                        .statusCode())
                                .as(account)
                                .isEqualTo("load-prices".equals(account) ? 400 : refusal);
                    }
                });
            }
        }
        eventually(() -> {
            assertThat(send(service, "load-prices", "/api/v1/months", null).statusCode())
                    .isEqualTo(403);
            assertThat(send(service, "backup", BILL, null).statusCode()).isEqualTo(403);
            assertThat(send(service, "tenant", "/api/v1/months?namespace=optics", null)
                            .body())
                    .contains("Waiting")
                    .doesNotContain("no price");
        });
    }

    @Test
    @Order(3)
    void aRefusedUploadChangesNothing() throws Exception {
        byte[] huge = (LAST_HOUR + ";5" + "\n".repeat(HourlyFile.MOST_BYTES)).getBytes(UTF_8);

        for (BodyPublisher body : List.of(
                BodyPublishers.ofByteArray(huge), BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(huge)))) {
            assertThat(send(service, "load-prices", PRICE, body).statusCode()).isEqualTo(413);
        }
        assertThat(send(service, "tenant", PRICE, priceOf(5)).statusCode()).isEqualTo(403);
        assertThat(send(service, "load-prices", "/api/v1/tariffs/price", priceOf(5))
                        .body())
                .contains("unit=MWh");
        assertThat(send(
                                service,
                                "load-prices",
                                PRICE,
                                BodyPublishers.ofString(LAST_HOUR + ";5\n" + LAST_HOUR.minusSeconds(3600) + ";5"))
                        .body())
                .contains("409", "replace=true");
        assertThat(cost()).isEmpty();
    }

    @Test
    @Order(4)
    void theMonthClosesWhenItHasItsPricesAndThenKeepsThem() throws Exception {
        Files.writeString(
                kube.folder.resolve("published.csv"),
                IntStream.range(0, 4)
                        .mapToObj(quarter -> LAST_HOUR.plusSeconds(900L * quarter) + "," + (100 + 100 * quarter) + "\n")
                        .collect(joining()));
        assertThat(runExample("load-prices")).contains("the mean of their quarters", "exit 0");
        operator.terminate();
        startOperator("");
        eventually(() -> assertThat(kube.events("MonthClosed")).containsExactly("operator: closed " + MONTH));
        eventually(
                () -> assertThat(kube.monitor("all").condition("MonthsClosed")).isEmpty());
        String bill = forwarded.get(BILL).body();

        assertThat(send(forwarded, "load-prices", PRICE + "&replace=true", priceOf(999))
                        .body())
                .contains(MONTH + " is closed");

        assertThat(forwarded.get(BILL).body()).isEqualTo(bill);
        assertThat(cost()).isEqualTo("0.250000000");
        eventually(() -> assertThat(kube.events("TariffReplaced"))
                .singleElement()
                .asString()
                .startsWith("system:serviceaccount:billing:load-prices: replaced"));
        assertThat(Samples.parse(forwarded.get("/api/v1/months").body()).findValuesAsText("kind"))
                .containsExactly("TariffReplaced", "MonthClosed");
    }

    @Test
    @Order(5)
    void theExportAndTheBackupHaveTheClosedBill() throws Exception {
        assertThat(runExample("monthly-export")).contains("exit 0");
        assertThat(runExample("backup")).contains("exit 0");

        assertThat(Table.parse(kube.shell.run("sh", "-c", "cat \"$0\"/bill-*.csv", kube.folder.toString()))
                        .column("SubAccountId"))
                .containsExactly("optics");
        kube.shell.run(
                "sh", "-c", "mkdir \"$0\"/restored; mv \"$0\"/ledger-*.gz \"$0\"/backup.gz", kube.folder.toString());
        try (var restored =
                        new LedgerRig(Database.sqlite(kube.folder.resolve("restored")), ZoneOffset.UTC, Instant.now());
                InputStream backup = Files.newInputStream(kube.folder.resolve("backup.gz"))) {
            restored.change(sql -> Restore.apply(sql, backup, false, false, restored.now));
            assertThat(restored.text(BILL.split("\\?", 2)[1]))
                    .isEqualTo(forwarded.get(BILL).body());
        }
    }

    @Test
    @Order(6)
    void aTenantIsWelcomedAndRemembered() {
        try (var browser = new Browser(service.url("/"))) {
            browser.tab.setExtraHTTPHeaders(Map.of("Authorization", "Bearer " + tokens.get("tenant")));
            browser.tab.navigate(service.url("/"));
            assertThat(browser.text("main")).contains("Welcome").doesNotContain("403");
            browser.photograph("welcome");
            browser.tab.fill("input[name=namespace]", "optics");
            browser.tab.keyboard().press("Enter");
            browser.tab.getByText("Last month").click();
            browser.awaitText("#history", "0.25 EUR", "Energy in each day", "This time is closed");
            browser.photograph("tenant");

            browser.tab.navigate(
                    service.url("/"),
                    new com.microsoft.playwright.Page.NavigateOptions().setWaitUntil(WaitUntilState.COMMIT));
            eventually(() -> assertThat(browser.tab.inputValue("form.heading input[name=namespace]"))
                    .isEqualTo("optics"));
            browser.tab.click("nav a:has-text('Months')");
            browser.awaitText("#months", MONTH.toString(), "Closed");
            browser.photograph("months");
        }
    }

    @Test
    @Order(7)
    void thePageKeepsAClosedMonthsIdlePolicy() {
        String query = "workloads?namespace=optics&from=%s&through=%s".formatted(MONTH.atDay(1), MONTH.atEndOfMonth());
        operator.terminate();
        kube.switchChart(Build.CURRENT, "accounting.idle=apart");
        startOperator("");

        assertThat(forwarded.get("/" + query).body()).doesNotContain("idle=apart");
        assertThat(forwarded.get("/sections/" + query).body())
                .contains("0.25 EUR")
                .doesNotContain("Idle energy is left out");
        assertThat(forwarded.get("/sections/" + query + "&idle=apart").body()).contains("Idle energy is left out");
    }

    @Test
    @Order(8)
    void aPausedLedgerAcknowledgesNothingUntilItGoesOn() {
        operator.terminate();
        startOperator("-Dpowermon.ledger.paused=true");
        Instant quarter = Periods.quarterOf(Instant.now());
        var record = new EnergyRecord();
        record.setMetadata(new ObjectMetaBuilder().withName("n1").build());
        record.setSpec(EnergyRecordSpec.of("e", List.of(Periods.quarter(1, quarter))));
        kube.client.resource(record).create();

        eventually(() -> assertThat(kube.condition("all", "Accounting")).contains("accounting.paused is set"));
        assertThat(kube.nodePower("n1").getSpec().receipt()).isNull();

        operator.terminate();
        startOperator("");
        eventually(() -> assertThat(kube.nodePower("n1").getSpec().receipt()).isNotNull());
    }
}
