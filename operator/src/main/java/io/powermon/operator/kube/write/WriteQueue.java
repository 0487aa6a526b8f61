package io.powermon.operator.kube.write;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.kube.Leadership;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WriteSchedule;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the leader's writes in the order of the {@link WriteSchedule}, on threads of its own, so that no pass waits for
 * the API server. A caller submits its write in each pass for as long as it is needed, and withdraws it when it no
 * longer is.
 */
@Singleton
public class WriteQueue implements WriteSubmitter {
    private static final Logger LOG = LoggerFactory.getLogger(WriteQueue.class);

    private final Leadership leadership;
    private final WriteSchedule schedule;
    private final OperatorClock clock;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    WriteQueue(Leadership leadership, OperatorConfig config, OperatorClock clock) {
        this.clock = clock;
        this.leadership = leadership;
        schedule = new WriteSchedule(config.writesPerSecond(), clock.nanoTime());
    }

    @Override
    public synchronized void submit(Write write) {
        if (schedule.submit(write, clock.nanoTime())) {
            notifyAll();
        }
    }

    @Override
    public synchronized void withdraw(String key) {
        schedule.withdraw(key);
    }

    public synchronized void leaveForAgents(double agentWritesPerSecond) {
        schedule.leaveForAgents(agentWritesPerSecond);
    }

    public void start() {
        threads.execute(this::dispatch);
    }

    public synchronized void stop() {
        threads.shutdownNow();
    }

    private synchronized void dispatch() {
        try {
            while (!threads.isShutdown()) {
                long now = clock.nanoTime();
                Write next = schedule.take(now);
                if (next != null) {
                    threads.execute(() -> run(next));
                } else if (schedule.nanosToNextTurn(now) > 0) {
                    TimeUnit.NANOSECONDS.timedWait(this, schedule.nanosToNextTurn(now));
                } else {
                    wait();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(Write write) {
        try {
            if (leadership.isLeader()) {
                write.action().run();
            }
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRace(e)) {
                LOG.warn("cannot write {}: {}", write.key(), ApiErrors.message(e));
            }
        } catch (RuntimeException e) {
            LOG.error("cannot write {}", write.key(), e);
        } finally {
            finished(write);
        }
    }

    private synchronized void finished(Write write) {
        schedule.finished(write, clock.nanoTime());
        notifyAll();
    }
}
