package io.powermon.agent.daemon;

import static java.util.Objects.requireNonNull;

import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.handles.HandleWindow;
import io.powermon.agent.host.handles.IpmiPressure;
import io.powermon.agent.host.handles.IpmiUsers;
import io.powermon.agent.host.handles.OpenHandles;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.sampling.Meter;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Plan;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.TotalsMapper;
import io.powermon.agent.state.format.StoredTotals;
import io.powermon.api.MeterReading;
import io.powermon.api.Settings;
import io.powermon.api.Sources;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import io.powermon.energy.integration.EnergyCounter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a sample at each interval, saves the state, and then publishes an {@link AgentState}. It needs the API
 * server only for its first settings.
 */
public final class SamplingLoop implements Sampling {
    private static final Logger LOG = LoggerFactory.getLogger(SamplingLoop.class);

    /** A counter needs two reads, so the second sample comes early. */
    private static final Duration SECOND_SAMPLE = Duration.ofMillis(500);

    private static final Duration LONGEST_WAIT_FOR_METER = Duration.ofSeconds(20);
    private static final long LONGEST_SLEEP_NANOS = Duration.ofSeconds(5).toNanos();
    private static final long STUCK_NANOS = Duration.ofSeconds(60).toNanos();

    private final Host host;
    private final SourceCatalog catalog;
    private final StateStore store;
    private final IpmiPressure pressure;
    private final GpuHolderLookup holderLookup;
    private final MonotonicClock clock;
    private final InstantSource wallClock;
    private final Signal wake = new Signal();
    private final ChangeLog changes = new ChangeLog(LOG);
    private final AtomicReference<@Nullable Settings> settings = new AtomicReference<>();
    private volatile @Nullable Published published;
    private volatile @Nullable AgentState state;
    private volatile @Nullable Long heartbeatNanos;

    /** Totals from the NodePower's status, and when they were sent. */
    private record Published(Totals totals, Optional<Instant> reportTime) {}

    public SamplingLoop(
            Host host,
            SourceCatalog catalog,
            StateStore store,
            IpmiPressure pressure,
            GpuHolderLookup holderLookup,
            MonotonicClock clock,
            InstantSource wallClock) {
        this.host = host;
        this.catalog = catalog;
        this.store = store;
        this.pressure = pressure;
        this.holderLookup = holderLookup;
        this.clock = clock;
        this.wallClock = wallClock;
    }

    @Override
    public void apply(Settings latest) {
        if (!latest.equals(settings.getAndSet(latest))) {
            wake.raise();
        }
    }

    @Override
    public void acceptMeterReading(@Nullable MeterReading reading, boolean seenArriving) {
        catalog.meter().accept(reading, seenArriving);
    }

    @Override
    public void catchUpWith(Totals totals, Optional<Instant> reportTime) {
        published = new Published(totals, reportTime);
        wake.raise();
    }

    @Override
    public @Nullable AgentState state() {
        return state;
    }

    /** Waiting for the lock or for settings counts as alive: a restart would not end either wait. */
    public boolean isAlive() {
        Long beat = heartbeatNanos;
        return beat == null || clock.nanos() - beat < STUCK_NANOS;
    }

    /**
     * Runs for ever.
     *
     * @param beforeSave gets each new state, with the counter behind its reported energy. What it puts into the store is
     *     saved with the totals
     * @param onPublished runs once that state is saved and published
     */
    public void run(BiConsumer<AgentState, EnergyCounter.State> beforeSave, Runnable onPublished)
            throws InterruptedException {
        try {
            store.lock();
        } catch (IOException e) {
            LOG.warn("cannot lock the state folder, and goes on without: {}", e.toString());
        }
        store.load();
        Optional<StoredTotals> saved = store.totals();
        saved.ifPresent(checkpoint -> settings.compareAndSet(null, checkpoint.settings()));
        // Without settings it is not known which sources are allowed.
        while (settings.get() == null) {
            wake.await(LONGEST_SLEEP_NANOS);
        }
        // A first sample without the meter's reading would fill the time away with the CPUs' energy alone.
        if (saved.filter(totals -> totals.meterRead() != null).isPresent()) {
            catalog.meter().awaitFirst(LONGEST_WAIT_FOR_METER);
        }
        new Session(saved).run(beforeSave, onPublished);
    }

    private final class Session {
        private final @Nullable String bootId = host.bootId().orElse(null);
        private final Instant started = wallClock.instant();
        private final HandleWindow window = new HandleWindow(clock.nanos());
        private final Meter meter;
        private int nvidiaHandles;
        private boolean checkpointCurrent;
        private boolean caughtUp;
        private @Nullable String checkpointProblem;

        Session(Optional<StoredTotals> saved) {
            long now = clock.nanos();
            meter = new Meter(
                    saved.map(totals -> TotalsMapper.resume(totals, bootId, now, started))
                            .orElse(MeterState.zero(now)),
                    clock);
            checkpointCurrent = !store.mayBeBehind();
        }

        void run(BiConsumer<AgentState, EnergyCounter.State> beforeSave, Runnable onPublished)
                throws InterruptedException {
            heartbeatNanos = clock.nanos();
            Snapshot snapshot = sample();
            TimeUnit.NANOSECONDS.sleep(SECOND_SAMPLE.toNanos());
            var schedule = new SampleSchedule(interval(), clock.nanos());
            while (true) {
                heartbeatNanos = clock.nanos();
                boolean changed = catchUp();
                // A jump in the totals gets a pass of its own, so that it is not taken for one sample's energy.
                if (!changed && schedule.remainingNanos(interval(), clock.nanos()) <= 0) {
                    long start = clock.nanos();
                    snapshot = sample();
                    schedule.sampled(interval(), start, clock.nanos());
                    changed = true;
                }
                if (changed) {
                    store.put(TotalsMapper.store(
                            meter.state(), settings(), bootId, wallClock.millis(), !totalsRestored()));
                }
                AgentState latest = stateOf(snapshot.withTotals(meter.totals()));
                beforeSave.accept(latest, meter.state().reported());
                save();
                state = latest.afterSave(checkpointProblem, totalsRestored());
                onPublished.run();
                wake.await(Math.min(LONGEST_SLEEP_NANOS, schedule.remainingNanos(interval(), clock.nanos())));
            }
        }

        private Snapshot sample() throws InterruptedException {
            Settings current = settings();
            catalog.handles().setLimit(current.drift().maxDeviceHandles());
            Sources sources = current.sources();
            Plan plan = new Plan(
                    catalog.sources(sources),
                    interval(),
                    current.calibrationPermille() / 1000.0,
                    catalog.gpuSources(sources, current.nvmlPaused()),
                    sources.addsGpusToNode());
            Snapshot snapshot = meter.sample(plan, SampleSchedule.timeout(plan.interval()));
            changes.sources(snapshot);
            return snapshot;
        }

        private boolean catchUp() {
            Published earlier = published;
            if (earlier == null || caughtUp) {
                return false;
            }
            long unreportedMillis = earlier.reportTime
                    .map(time -> Duration.between(time, started).toMillis())
                    .orElse(0L);
            meter.catchUpWith(earlier.totals, Math.max(0, unreportedMillis) / 1e3);
            caughtUp = true;
            return true;
        }

        private void save() {
            try {
                store.sync();
                checkpointProblem = null;
            } catch (IOException e) {
                checkpointProblem = Printable.of("cannot save the checkpoint: " + e, 160);
                checkpointCurrent = false; // the last process may have had the same trouble
            }
            changes.problem("checkpoint", checkpointProblem);
        }

        private AgentState stateOf(Snapshot snapshot) {
            HandleCounts handles;
            try {
                boolean inSession = meter.isReadingGpus();
                OpenHandles open = catalog.handles().count();
                nvidiaHandles = inSession ? nvidiaHandles : open.nvidia();
                handles = window.observe(open.withNvidia(nvidiaHandles), meter.readsInFlight(), clock.nanos())
                        .withAtLeast(catalog.handles().leaked());
            } catch (IOException e) {
                // None are left, and only a restart frees them.
                throw new UncheckedIOException("cannot count handles", e);
            }
            IpmiUsers users = pressure.observe(handles.device()).orElse(null);
            Optional<String> drift = settings().drift().evidence(handles.device(), handles.growth());
            changes.problem("handle drift", drift.orElse(null));
            changes.problem("IPMI handles", users == null ? null : users.pressure(), users == null ? "" : users.gist());
            // At each pass, and not only at each sample, so that no holder is missed when samples are far apart.
            GpuHolderLookup.Result holders = holderLookup.lookUp(snapshot.gpus());
            changes.problem("GPU holders", holders.problem());
            return new AgentState(
                    snapshot,
                    holders,
                    handles,
                    users,
                    checkpointProblem,
                    totalsRestored(),
                    caughtUp,
                    drift.isPresent());
        }

        private boolean totalsRestored() {
            return caughtUp || checkpointCurrent;
        }

        private Settings settings() {
            return requireNonNull(settings.get());
        }

        private Duration interval() {
            return Duration.ofSeconds(settings().sampleIntervalSeconds());
        }
    }
}
