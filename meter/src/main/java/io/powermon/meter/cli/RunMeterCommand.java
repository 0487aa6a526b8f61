package io.powermon.meter.cli;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.energy.MonotonicClock;
import io.powermon.kube.Leadership;
import io.powermon.meter.daemon.MeterDaemon;
import io.powermon.meter.daemon.Secrets;
import io.powermon.meter.daemon.Services;
import io.powermon.meter.daemon.StateFile;
import io.powermon.meter.daemon.Threads;
import io.powermon.meter.kube.KubernetesCluster;
import io.powermon.meter.kube.LeaseReader;
import io.powermon.meter.metrics.MetricsServer;
import io.powermon.meter.poll.Devices;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Polls what the PowerMeters list, and writes the readings into statuses. The Deployment's mode.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RunMeterCommand implements Callable<Integer> {
    private static final Duration LONGEST_EXIT = Duration.ofSeconds(25);

    @Spec
    private CommandSpec command;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            defaultValue = "${env:POWERMON_NAMESPACE}",
            description = "The namespace of the Lease. Default: $$POWERMON_NAMESPACE")
    private @Nullable String namespace;

    @Option(
            names = "--pod-name",
            paramLabel = "NAME",
            defaultValue = "${env:POWERMON_POD_NAME}",
            description = "This meter's name in the Lease. Default: $$POWERMON_POD_NAME")
    private @Nullable String pod;

    @Option(
            names = "--writes-per-second",
            paramLabel = "N",
            defaultValue = "${env:POWERMON_WRITES_PER_SECOND:-50}",
            description = "The whole product's write budget. Default: $$POWERMON_WRITES_PER_SECOND, or else 50")
    private int writesPerSecond;

    @Option(
            names = "--credentials-root",
            paramLabel = "DIR",
            defaultValue = "/etc/powermon/credentials",
            description = "Holds a folder for each Secret. Default: ${DEFAULT-VALUE}")
    private Path credentialsRoot;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            defaultValue = "/tmp",
            description = "Where counters, sessions and waits are kept through a crash. Default: ${DEFAULT-VALUE}")
    private Path stateFolder;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            defaultValue = "9748",
            description = "Port of /metrics, /livez and /readyz. Default: ${DEFAULT-VALUE}")
    private int port;

    @Option(names = "--address", paramLabel = "IP", description = "Address to listen on. Default: all")
    private @Nullable InetAddress address;

    @Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            defaultValue = "info",
            description = "${COMPLETION-CANDIDATES}. Default: info")
    private LogLevel logLevel;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "text or json. Default: text")
    private TextOrJson logFormat;

    /** Spelled as on the command line. */
    enum LogLevel {
        debug,
        info,
        warn,
        error
    }

    @Override
    public Integer call() throws InterruptedException {
        if (namespace == null || namespace.isBlank() || pod == null || pod.isBlank()) {
            throw wrong("outside a pod, give --namespace and --pod-name");
        }
        if (writesPerSecond < 1) {
            throw wrong("--writes-per-second must be at least 1");
        }
        // logback.xml reads these when the first logger is made.
        System.setProperty("powermon.log.level", logLevel.name());
        System.setProperty("powermon.log.format", logFormat.name());
        // At the usual 30 s, each poll of a name would ask the cluster's DNS.
        Security.setProperty("networkaddress.cache.ttl", "300");

        KubernetesClient client = KubernetesCluster.connect();
        var candidate = new Leadership.Candidate(namespace, pod, "powermon-meter");
        var leadership = new Leadership(client, candidate, MonotonicClock.SYSTEM, InstantSource.system());
        var cluster = new KubernetesCluster(client, leadership);
        LeaseReader.start(leadership);
        var services = new Services(
                cluster,
                new Devices(),
                new Secrets(credentialsRoot),
                new StateFile(stateFolder),
                Threads.pooled(),
                MonotonicClock.SYSTEM,
                InstantSource.system(),
                writesPerSecond);
        var daemon = new MeterDaemon(services, leadership, cluster::hasSynced);
        try {
            MetricsServer.start(new InetSocketAddress(address, port), daemon);
        } catch (IOException | IllegalArgumentException e) {
            throw wrong("cannot listen on --port " + port + ": " + e.getMessage());
        }
        LoggerFactory.getLogger(RunMeterCommand.class).info("{} on port {}", command.version()[0], port);
        runUntilSignalled(daemon);
        return 0;
    }

    /** A signal ends the process with 0, once the daemon has logged out. A crash keeps its own exit code. */
    private static void runUntilSignalled(MeterDaemon daemon) throws InterruptedException {
        var ended = new CompletableFuture<Boolean>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!ended.isDone()) {
                daemon.stop();
                ended.completeOnTimeout(true, LONGEST_EXIT.toSeconds(), TimeUnit.SECONDS)
                        .join();
                Runtime.getRuntime().halt(0);
            }
        }));
        try {
            daemon.run();
        } finally {
            ended.complete(true);
        }
    }

    private ParameterException wrong(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
