package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Cluster;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.ledger.testing.Table;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The steps of {@link EnergyIT} that a platform team takes at month end: teams, reservations, prices and backups. */
final class ClusterBills {
    static final String CHART_VALUES =
            "page.service.enabled=true,accounting.labels={team},accounting.nodeLabels={kubernetes.io/hostname}"
                    + ",accounting.tariffs.co2[0].from=2020-01-01,accounting.tariffs.co2[0].value=500";

    private static final String LEDGER =
            "kubectl -n " + Project.NAMESPACE + " exec -i deploy/powermon-operator -- powermon-ledger ";

    private final Cluster cluster;
    private final Page page;

    ClusterBills(Cluster cluster, Page page) {
        this.cluster = cluster;
        this.page = page;
    }

    void giveNamespaceTo(String team) {
        cluster.kubectl("label --overwrite namespace default team=" + team);
    }

    long joulesOfTeamOn(String node, String team) {
        return page.report("by=label:team&idle=shared&node=" + node)
                .where("label:team", team)
                .joules();
    }

    void startReservingPodsOn(String node) {
        String pod = """
                {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [
                  {name: main, image: '%s', resources: {limits: {cpu: %s}}, command: [sh, -c, '%s']}]}}
                """;
        String image = Build.CURRENT.image("agent");
        cluster.apply(pod.formatted("sleeping", node, image, "150m", "sleep 3600") + "---\n"
                + pod.formatted("busy", node, image, "50m", "while :; do :; done"));
    }

    void aSleepingPodPaysForWhatItReserved() {
        cluster.kubectl("delete pod sleeping busy");
        // The end of the pods closes the period.
        eventually(() -> {
            Table report = page.report("by=workload&idle=reserved");
            Table sleeping = report.where("workload", "sleeping");
            Table busy = report.where("workload", "busy");
            assertThat(busy.sum("active_kwh")).isGreaterThan(10 * sleeping.sum("active_kwh"));
            double ratio = sleeping.sum("idle_kwh") / busy.sum("idle_kwh");
            assertThat(ratio).isCloseTo(3, withinPercentage(5));
            System.out.printf("requests at 3:1 got idle energy at %.3f:1%n", ratio);
        });
    }

    void backUp() {
        cluster.shell.run("sh", "-c", LEDGER + "backup </dev/null >\"$0\"", backup());
    }

    void aLoadedPriceGivesTheCostOf(String workload) {
        Instant hour = Instant.now().truncatedTo(ChronoUnit.HOURS);
        cluster.shell.feed(
                "start;EUR/MWh\n%s;250,0\n%s;250,0\n".formatted(hour.minusSeconds(3600), hour),
                "sh",
                "-c",
                LEDGER + "load price --unit MWh");

        Table row = page.report("by=workload").where("workload", workload);
        assertThat(row.sum("cost")).isPositive().isCloseTo(row.sum("kwh") / 4, within(1e-9));
        assertThat(row.sum("co2_kg")).as("from the chart's tariff").isCloseTo(row.sum("kwh") / 2, within(1e-9));
    }

    void aTenantExportsThroughTheService() {
        cluster.kubectl(
                "create rolebinding reports --clusterrole powermon-namespace-reports --serviceaccount default:default");
        String token = cluster.kubectl("create token default").strip();
        // Only the nodes route a Service's own address.
        String address = cluster.kubectl(
                "-n " + Project.NAMESPACE
                        + " get endpointslices -l kubernetes.io/service-name=powermon -o jsonpath={.items[0].endpoints[0].addresses[0]}:{.items[0].ports[0].port}");
        String query = "by=workload&namespace=default";

        eventually(() -> assertThat(Table.parse(cluster.shell.run(
                                "cluster",
                                "exec",
                                cluster.folder.toString(),
                                "curl",
                                "--silent",
                                "--fail",
                                "--max-time",
                                "20",
                                "--noproxy",
                                "*",
                                "--oauth2-bearer",
                                token,
                                "http://%s/api/v1/report?format=csv&%s&%s".formatted(address, Page.ALL_TIME, query)))
                        .joules())
                .isPositive()
                .isEqualTo(page.report(query).joules()));
    }

    void aRestoreGoesBackToTheBackup(String workloadBefore, String workloadAfter) {
        long joules =
                page.report("by=workload").where("workload", workloadBefore).joules();

        cluster.shell.run("sh", "-c", LEDGER + "restore --replace <\"$0\"", backup());

        Table report = page.report("by=workload");
        assertThat(report.where("workload", workloadBefore).joules()).isEqualTo(joules);
        assertThat(report.where("workload", workloadAfter).rows()).isEmpty();
        eventually(() -> assertThat(cluster.condition("default", "LedgerComplete"))
                .startsWith("False Restored")
                .contains("is lost"));
    }

    private String backup() {
        return cluster.folder.resolve("ledger-backup.gz").toString();
    }
}
