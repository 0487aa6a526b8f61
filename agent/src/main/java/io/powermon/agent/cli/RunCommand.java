package io.powermon.agent.cli;

import io.powermon.agent.attribution.PodMeter;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.daemon.SamplingLoop;
import io.powermon.agent.daemon.accounting.EnergyAttributor;
import io.powermon.agent.host.handles.IpmiPressure;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.kube.ApiServer;
import io.powermon.agent.kube.energyrecord.EnergyRecordPublisher;
import io.powermon.agent.kube.nodepower.Identity;
import io.powermon.agent.kube.nodepower.Reporter;
import io.powermon.agent.metrics.AgentMetrics;
import io.powermon.agent.metrics.http.BoundedServer;
import io.powermon.agent.metrics.http.Response;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.state.NvmlCrashGuard;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.spool.Spool;
import io.powermon.energy.MonotonicClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "run", description = "Samples for ever and reports into this node's NodePower. The DaemonSet's mode.")
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields
final class RunCommand implements Callable<Integer> {
    private static final Duration LONGEST_EXIT = Duration.ofSeconds(3);

    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions hostOptions;

    @Option(
            names = "--node-name",
            paramLabel = "NAME",
            defaultValue = "${env:NODE_NAME}",
            required = true,
            description = "The Node's name. Default: $$NODE_NAME")
    private String node;

    @Option(
            names = "--pod-uid",
            paramLabel = "UID",
            defaultValue = "${env:POD_UID}",
            description = "The UID of the agent's pod. Default: $$POD_UID")
    private @Nullable String podUid;

    @Option(
            names = "--api-server",
            paramLabel = "URL",
            description = "The Kubernetes API server. Default: the one that a pod is told of")
    private @Nullable URI apiServer;

    @Option(
            names = "--credentials",
            paramLabel = "DIR",
            description = "Holds ca.crt and token. Default: a pod's service account")
    private Path credentials = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where totals are kept. Default: /var/lib/powermon")
    private Path stateFolder = Path.of("/var/lib/powermon");

    @Option(
            names = "--kubelet-root-dir",
            paramLabel = "DIR",
            defaultValue = "${env:KUBELET_ROOT_DIR:-/var/lib/kubelet}",
            description =
                    "The kubelet's folder on the host, whose socket says who holds a GPU. Default: $$KUBELET_ROOT_DIR, or else /var/lib/kubelet")
    private Path kubeletFolder;

    @Option(
            names = "--pod-metrics",
            defaultValue = "${env:POD_METRICS:-false}",
            description = "Adds each pod's power and energy to /metrics. Default: $$POD_METRICS, or else false")
    private boolean podMetrics;

    @Option(
            names = "--tenant-metrics",
            defaultValue = "${env:TENANT_METRICS:-false}",
            description =
                    "Names each GPU's holders in /metrics, as --pod-metrics does too. Default: $$TENANT_METRICS, or else false")
    private boolean tenantMetrics;

    @Option(names = "--port", paramLabel = "PORT", description = "Port of /metrics, /livez and /readyz. Default: 9747")
    private int port = 9747;

    @Option(names = "--address", paramLabel = "IP", description = "Address to listen on. Default: all")
    private @Nullable InetAddress address;

    @Option(names = "--log-level", paramLabel = "LEVEL", description = "${COMPLETION-CANDIDATES}. Default: info")
    private Logging.Threshold logLevel = Logging.Threshold.info;

    @Option(names = "--log-format", paramLabel = "FORMAT", description = "text or json. Default: text")
    private OutputFormat logFormat = OutputFormat.text;

    private interface Task {
        void run() throws InterruptedException;
    }

    @Override
    public Integer call() throws InterruptedException {
        AgentCommand.requireRange(command, "--port", port, 1, 65_535);
        if (node == null || node.isBlank()) {
            throw new ParameterException(command.commandLine(), "--node-name or NODE_NAME must be set");
        }
        Logging.configure(logLevel, logFormat);
        ApiServer api = api();
        MonotonicClock clock = MonotonicClock.SYSTEM;
        var identity = new Identity(node, podUid, Instant.now(), AgentCommand.version());
        Host host = hostOptions.host(command);
        var pressure = new IpmiPressure(host, clock, search -> start("holder-search", search::run));
        var nvmlGuard = new NvmlCrashGuard(
                stateFolder, node, host.bootId().filter(id -> !id.isEmpty()).orElse("unknown"), clock);
        var store = new StateStore(stateFolder, node);
        var sampling = new SamplingLoop(
                host,
                hostOptions.catalog(command, nvmlGuard),
                store,
                pressure,
                new GpuHolderLookup(host, kubeletFolder, clock),
                clock,
                InstantSource.system());
        var spool = new Spool(stateFolder, node, store);
        PodMeter podMeter = podMetrics ? new PodMeter() : null;
        var attributor = new EnergyAttributor(host, spool, podMeter, clock, InstantSource.system());
        var publisher = new EnergyRecordPublisher(node, attributor, spool, clock);
        var reporter = new Reporter(identity, sampling, publisher, clock, InstantSource.system());
        BoundedServer server = listen(Map.of(
                "/metrics",
                        () -> AgentMetrics.scrape(
                                sampling.state(),
                                podMeter == null ? PodSnapshot.NONE : podMeter.snapshot(),
                                tenantMetrics || podMetrics,
                                identity.version(),
                                clock.nanos(),
                                Instant.now()),
                "/livez", () -> probe(sampling.isAlive(), "the sampling loop is stuck"),
                // A version whose reports are refused must not be rolled out to the whole fleet.
                "/readyz", () -> probe(reporter.hasReported(), "no report has been accepted yet")));

        Runtime.getRuntime().addShutdownHook(new Thread(() -> leave(nvmlGuard, () -> publisher.publishIfLeaving(api))));
        LoggerFactory.getLogger(RunCommand.class)
                .info("powermon-agent {} on node {}, port {}", identity.version(), node, port);
        runToDeath(() -> {
            start("http", server::serve);
            start("reporter", () -> reporter.run(api));
            start("publisher", () -> publisher.run(api));
            sampling.run(
                    (state, metered) -> attributor.update(state, metered, publisher.spec()), reporter::stateChanged);
        });
        return AgentCommand.CRASHED;
    }

    /** Everything published is already on disk, so the way out is short, and never waits long. */
    private static void leave(NvmlCrashGuard nvmlGuard, Task lastWrites) {
        try {
            nvmlGuard.exit();
            start("last-writes", lastWrites).join(LONGEST_EXIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private ApiServer api() {
        String host = System.getenv("KUBERNETES_SERVICE_HOST");
        URI url = apiServer == null && host != null
                ? URI.create("https://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                        + System.getenv().getOrDefault("KUBERNETES_SERVICE_PORT", "443"))
                : apiServer;
        if (url == null || !"https".equals(url.getScheme()) || url.getHost() == null) {
            throw new ParameterException(command.commandLine(), "outside a pod, --api-server must be an https URL");
        }
        try {
            return new ApiServer(url, credentials);
        } catch (IOException e) {
            throw new ParameterException(
                    command.commandLine(), "cannot use --credentials " + credentials + ": " + e, e);
        }
    }

    private BoundedServer listen(Map<String, Supplier<Response>> routes) {
        try {
            return new BoundedServer(new InetSocketAddress(address, port), routes);
        } catch (IOException e) {
            throw new ParameterException(
                    command.commandLine(), "cannot listen on --port " + port + ": " + e.getMessage(), e);
        }
    }

    private static Response probe(boolean healthy, String otherwise) {
        return healthy ? Response.text(200, "ok") : Response.text(503, otherwise);
    }

    private static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> runToDeath(task), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Any failure goes to the handler that ends the process, past picocli and the hook that exits with 0. */
    private static void runToDeath(Task task) {
        try {
            task.run();
        } catch (InterruptedException | RuntimeException | Error e) {
            Thread.getDefaultUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
    }
}
