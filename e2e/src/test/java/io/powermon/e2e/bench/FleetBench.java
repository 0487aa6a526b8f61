package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.powermon.api.Api;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The packaged operator under its shipped RBAC, with accounting, and with fleets of real reporters. {@code -Dbench.nodes} picks the sizes. */
@Tag("bench")
class FleetBench {
    private static final int RACK = 40;
    private static final int HOLD_SECONDS = 10;

    @AutoClose
    final Store store = new Store(Store.Kind.SQLITE);

    @AutoClose
    final ControlPlane kube = store.install(LabelledFleet.CHART_VALUES);

    private final FleetPods pods = new FleetPods(kube);
    private final Swarm swarm = new Swarm(URI.create(kube.client.getMasterUrl().toString()), pods::on);
    private final Page page = new Page();

    private final Map<String, Path> credentials = new ConcurrentHashMap<>();
    private final AtomicInteger mostStale = new AtomicInteger();
    private volatile PowerMonitorStatus status;
    private int size;
    private Daemon operator;
    private Instant operatorStart;

    static IntStream sizes() {
        return Stream.of(System.getProperty("bench.nodes", "50,500,5000").split(",", -1))
                .mapToInt(Integer::parseInt);
    }

    /** Before the control plane closes, since the agents write into its folder. */
    @AfterEach
    void stopLoad() {
        swarm.close();
        pods.close();
    }

    private static String name(int node) {
        return "n%04d".formatted(node);
    }

    private String at(String measure) {
        return size + " nodes: " + measure;
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void fleet(int nodes) throws Exception {
        size = nodes;
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.SEVERE);
        createNodesAndPods();
        operator = store.startOperator(kube, page);
        operatorStart = Instant.now();
        eventually(() ->
                assertThat(operator.metrics().sum("powermon_operator_leader")).isEqualTo(1));
        pods.startChurn();
        try (Watch monitor = watch(kube.client.resources(PowerMonitor.class), this::see)) {
            cover();
            steady();
            rackStep("a whole rack's", size / 2 / RACK, node -> 450);
            if (size >= 4 * RACK) {
                rackStep("the last half of a rack's", size / 2 / RACK + 1, node -> node < RACK / 2 ? Swarm.WATTS : 560);
                List<Integer> places =
                        new ArrayList<>(IntStream.range(0, RACK).boxed().toList());
                Collections.shuffle(places, new Random(1));
                rackStep(
                        "a random half of a rack's",
                        size / 2 / RACK + 2,
                        node -> places.get(node) < RACK / 2 ? Swarm.WATTS : 570);
            }
            if (size >= 40 * RACK) {
                tenRacksTainted();
            }
            operatorRestart();
            liveHeap();
            storm();
            Figures.record(
                    at("pods"),
                    "%d at a time, %d in all; the ledger has %.1f kWh of theirs",
                    size * FleetPods.PER_NODE,
                    pods.created(),
                    page.report("by=label:tier").joules() / 3.6e6);
            Figures.record(at("most nodes ever shown Stale"), "%d", mostStale.get());
            Figures.record(
                    at("PowerMonitor object"),
                    "%.1f KB",
                    kube.kubectl("get --raw /apis/powermon.io/v1alpha1/powermonitors/all")
                                    .length()
                            / 1000.0);
        }
    }

    private void see(PowerMonitor monitor) {
        status = monitor.getStatus();
        if (status != null && status.nodes() != null) {
            mostStale.accumulateAndGet(status.nodes().stale(), Math::max);
        }
    }

    private static <T extends HasMetadata> Watch watch(Informable<T> objects, Consumer<T> onChange) {
        return objects.inform(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T added) {
                onChange.accept(added);
            }

            @Override
            public void onUpdate(T before, T after) {
                onChange.accept(after);
            }

            @Override
            public void onDelete(T deleted, boolean unknown) {}
        })::close;
    }

    /** There is no kubelet, so the pods only weigh on the operator. */
    private void createNodesAndPods() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(6);
        List<Callable<Path>> work = IntStream.range(0, size)
                .<Callable<Path>>mapToObj(i -> () -> {
                    Map<String, String> labels =
                            new HashMap<>(Map.of("rack", "r" + i / RACK, "kubernetes.io/hostname", name(i)));
                    IntStream.range(0, 20)
                            .forEach(label -> labels.put("feature.example.com/property-" + label, "true"));
                    kube.addNode(name(i), labels);
                    kube.client
                            .resource(FakeAgents.pod("agent-" + name(i), name(i), "all"))
                            .create();
                    pods.fill(name(i));
                    return credentials.put(name(i), kube.credentialsOf(name(i)));
                })
                .toList();
        for (Future<Path> done : threads.invokeAll(work)) {
            done.get();
        }
        threads.shutdown();
    }

    /** Each agent starts when its node is labelled, as the DaemonSet's would. */
    private void cover() {
        try (Watch labels = watch(kube.client.nodes().withLabel(Api.MONITOR_LABEL), node -> {
            try {
                swarm.start(
                        node.getMetadata().getName(),
                        credentials.get(node.getMetadata().getName()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        })) {
            kube.applyMonitor("all", "{}");
            kube.apply(Kube.resource(
                    "PowerBudget",
                    "racks",
                    "{perLabel: rack, limitWatts: %d, holdSeconds: %d, taint: {effect: NoSchedule}}"
                            .formatted(RACK * 400, HOLD_SECONDS)));
            Figures.record(
                    at("a new monitor to full coverage"),
                    "%.0f s",
                    Figures.timeUntil(() -> status.nodes().wholeNode() == size));
        }
    }

    private void steady() throws Exception {
        // The same time at every size, after the same warm-up, so that compilation does not count against small fleets.
        int seconds = 160;
        TimeUnit.MILLISECONDS.sleep(Duration.ofMinutes(3)
                .minus(Duration.between(operatorStart, Instant.now()))
                .toMillis());
        ApiLoad before = ApiLoad.of(kube);
        double cpu = Figures.cpuSeconds(operator);
        for (int waited = 0; waited < seconds; waited += 20) {
            operator.metrics();
            TimeUnit.SECONDS.sleep(20);
        }
        cpu = Figures.cpuSeconds(operator) - cpu;
        ApiLoad after = ApiLoad.of(kube);
        double reports = after.reports() - before.reports();
        Figures.record(
                at("steady writes"),
                "%.1f a second at an interval of %d s, p99 under %.0f ms; %.0f events delivered for %.0f reports",
                after.writesPerSecondSince(before),
                status.reportIntervalSeconds(),
                after.p99MillisSince(before),
                after.events() - before.events(),
                reports);
        Figures.record(
                at("operator"),
                "%d MiB RSS, %.3f cores, %.2f ms a report",
                operator.status("VmRSS") / 1024,
                cpu / seconds,
                1000 * cpu / reports);
    }

    /** A rack that is far from its limit, and so has only its sample nodes as priority reporters, goes past it. */
    private void rackStep(String subject, int rack, IntUnaryOperator wattsByPlace) {
        long start = System.nanoTime();
        IntStream.range(0, RACK)
                .forEach(place -> swarm.setWatts(name(rack * RACK + place), wattsByPlace.applyAsInt(place)));
        Figures.timeUntil(() -> budget().groups().stream()
                .anyMatch(group -> group.name().equals("r" + rack) && group.state() == PowerBudgetStatus.State.Over));
        Figures.record(
                at(subject + " step to Over"), "%.1f s plus the hold time", Figures.secondsSince(start) - HOLD_SECONDS);
    }

    /** While the taints are still being written, an eleventh rack goes over. */
    private void tenRacksTainted() throws Exception {
        long start = System.nanoTime();
        IntStream.range(RACK, 11 * RACK).forEach(node -> swarm.setWatts(name(node), 450));
        Figures.timeUntil(() -> taintedAmongTen() > 0);
        ApiLoad before = ApiLoad.of(kube);
        rackStep("while ten racks are being tainted, another rack's", 12, node -> 450);
        Figures.timeUntil(() -> taintedAmongTen() == 10 * RACK);
        Figures.record(
                at("ten racks go over at once"),
                "all tainted after %.0f s; %.1f writes a second from the first taint on; %d MiB RSS",
                Figures.secondsSince(start),
                ApiLoad.of(kube).writesPerSecondSince(before),
                operator.status("VmRSS") / 1024);
        Figures.record(
                at("PowerBudget object"),
                "%.0f KB",
                kube.kubectl("get --raw /apis/powermon.io/v1alpha1/powerbudgets/racks")
                                .length()
                        / 1000.0);
    }

    private int taintedAmongTen() throws InterruptedException {
        TimeUnit.SECONDS.sleep(1); // each read is of a large object
        return budget().groups().stream()
                .filter(group -> group.name().matches("r([1-9]|10)"))
                .mapToInt(PowerBudgetStatus.Group::taintedNodes)
                .sum();
    }

    private PowerBudgetStatus budget() {
        return kube.client
                .resources(PowerBudget.class)
                .withName("racks")
                .require()
                .getStatus();
    }

    /** One node's power falls meanwhile, so that the old figures are neither right nor contradicted. */
    private void operatorRestart() throws IOException {
        long peak = operator.status("VmHWM");
        Figures.timeUntil(() -> status.watts() == swarm.totalWatts());
        operator.kill();
        Instant killed = Instant.now();
        long start = System.nanoTime();
        swarm.setWatts(name(0), Swarm.WATTS - 100);
        operator.start();
        Figures.timeUntil(() -> status.watts() == swarm.totalWatts()
                && Instant.parse(budget().updateTime()).isAfter(killed)
                && budget().groups().stream().allMatch(group -> group.uncertainNodes() == 0));
        Figures.record(
                at("operator restart to a correct total and budget"),
                "%.0f s, in which it ran for %.0f CPU-seconds",
                Figures.secondsSince(start),
                Figures.cpuSeconds(operator));
        Figures.timeUntil(() -> operator.log().split("the ledger is recording", -1).length > 2);
        Figures.record(at("operator restart to a ledger that records"), "%.0f s", Figures.secondsSince(start));
        Figures.record(
                at("operator's peak RSS"),
                "%d MiB before the restart, %d after",
                peak / 1024,
                operator.status("VmHWM") / 1024);
    }

    /** RSS follows the heap's limit, so only this can show growth with the number of pods. */
    private void liveHeap() {
        String histogram = kube.shell.run(Project.JDK + "/bin/jcmd", "" + operator.pid(), "GC.class_histogram");
        Figures.record(
                at("operator's heap after a full collection"),
                "%d MiB",
                Long.parseLong(histogram.substring(histogram.lastIndexOf(' ')).strip()) >> 20);
    }

    private void storm() throws InterruptedException {
        ApiLoad first = ApiLoad.of(kube);
        kube.patch(PowerMonitor.class, "all", "{spec: {sampleIntervalSeconds: 6}}");
        swarm.restartAll();
        ApiLoad last = first;
        double busiest = 0;
        double slowestRead = 0;
        while (!swarm.allHaveReported() || swarm.countWith(settings -> settings.sampleIntervalSeconds() == 6) < size) {
            assertThat(Figures.secondsSince(first.nanos())).isLessThan(1200);
            for (int second = 0; second < 10; second++) {
                long start = System.nanoTime();
                kube.client.namespaces().withName("default").require();
                slowestRead = Math.max(slowestRead, Figures.secondsSince(start));
                TimeUnit.SECONDS.sleep(1);
            }
            ApiLoad now = ApiLoad.of(kube);
            busiest = Math.max(busiest, now.writesPerSecondSince(last));
            last = now;
        }
        Figures.record(
                at("every agent restarts during a spec change"),
                "done in %.0f s; at most %.0f writes a second over 10 s, p99 under %.0f ms; slowest read %.0f ms",
                Figures.secondsSince(first.nanos()),
                busiest,
                last.p99MillisSince(first),
                1000 * slowestRead);
    }
}
