package io.powermon.operator.lifecycle;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ApiServerHealth;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.InstalledCrds;
import io.powermon.operator.kube.Leadership;
import io.powermon.operator.kube.write.WriteQueue;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's periodic tasks, each on a thread of its own so that a slow write cannot blind or depose it. */
@Singleton
public class Background {
    private static final Logger LOG = LoggerFactory.getLogger(Background.class);
    private static final long STUCK_NANOS = Duration.ofMinutes(3).toNanos();

    private final ClusterCache cache;
    private final Leadership leadership;
    private final WriteQueue writes;
    private final List<Task> tasks;
    private final ScheduledExecutorService threads;

    private static final class Task implements Runnable {
        private final String name;
        private final Duration period;
        private final Runnable work;
        private volatile long finishedNanos = System.nanoTime();

        Task(String name, Duration period, Runnable work) {
            this.name = name;
            this.period = period;
            this.work = work;
        }

        /** Whatever escapes this ends the task, which the liveness check then notices. */
        @Override
        public void run() {
            try {
                work.run();
            } catch (KubernetesClientException e) {
                LOG.warn("{} failed, and will run again: {}", name, ApiErrors.message(e));
            } catch (RuntimeException e) {
                LOG.error("{} failed, and will run again", name, e);
            }
            finishedNanos = System.nanoTime();
        }
    }

    Background(
            ClusterCache cache,
            Leadership leadership,
            ApiServerHealth apiServer,
            InstalledCrds crds,
            NodeSyncLoop syncLoop,
            FirstMonitor firstMonitor,
            WriteQueue writes) {
        this.writes = writes;
        this.cache = cache;
        this.leadership = leadership;
        tasks = List.of(
                new Task("the election", Duration.ofSeconds(2), leadership::joinElection),
                new Task("the API probe", ApiServerHealth.PROBE_PERIOD, apiServer::probe),
                new Task("the CRD check", InstalledCrds.CHECK_PERIOD, crds::check),
                new Task("creating the first monitor", Duration.ofSeconds(2), firstMonitor::createIfUnused),
                new Task("the node pass", NodeSyncLoop.PERIOD, syncLoop::runPass));
        threads = Executors.newScheduledThreadPool(tasks.size());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // see Task.run
    void start() {
        cache.start();
        writes.start();
        for (Task task : tasks) {
            threads.scheduleWithFixedDelay(task, 0, task.period.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** Before the SDK stops, since that closes the client that frees the Lease. */
    void stop(@Observes @Priority(1) ShutdownEvent event) {
        threads.shutdownNow();
        writes.stop();
        leadership.resign();
        cache.stop();
    }

    Optional<String> stuckTask() {
        return tasks.stream()
                .filter(task -> System.nanoTime() - task.finishedNanos > STUCK_NANOS)
                .map(task -> task.name)
                .findFirst();
    }
}
