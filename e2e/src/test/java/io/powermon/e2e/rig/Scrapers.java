package io.powermon.e2e.rig;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Scrapes and probes an agent from several threads, whether or not it is up. */
public final class Scrapers implements AutoCloseable {
    private final Set<Double> watts = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean energyFell;

    public Scrapers(Daemon agent) {
        for (int i = 0; i < 3; i++) {
            threads.execute(() -> scrape(agent));
        }
    }

    private void scrape(Daemon agent) {
        double joules = 0;
        while (!Thread.currentThread().isInterrupted()) {
            try {
                Metrics metrics = agent.metrics();
                Optional.ofNullable(metrics.sum("powermon_node_power_watts")).ifPresent(watts::add);
                double now = requireNonNullElse(metrics.sum("powermon_node_energy_joules_total"), joules);
                if (now < joules) {
                    energyFell = true;
                }
                joules = now;
                agent.get("/livez");
                agent.get("/readyz");
            } catch (IOException | NumberFormatException startingOrStopping) {
                // Refused, not ready, or cut off by a kill.
            }
            LockSupport.parkNanos(40_000_000);
        }
    }

    public Set<Double> wattsSeen() {
        return watts;
    }

    public boolean sawEnergyFall() {
        return energyFell;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
