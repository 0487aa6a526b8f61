package io.powermon.agent.sampling;

import io.powermon.agent.energy.Account;
import io.powermon.agent.energy.Balances;
import io.powermon.agent.energy.Baseline;
import io.powermon.agent.energy.RollingAverage;
import io.powermon.agent.energy.Span;
import io.powermon.agent.energy.Totals;
import io.powermon.agent.plausibility.CrossCheck;
import io.powermon.agent.source.Flag;
import io.powermon.agent.source.MonotonicClock;
import io.powermon.energy.Component;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node's power meter: one chain of whole-node sources and one of CPU and memory, each on its own thread, so that a
 * hung BMC cannot delay RAPL. One thread calls it.
 */
public final class Meter {
    private final MonotonicClock clock;
    private final SourceChain nodeChain;
    private final Sampler nodeSampler;
    private final Sampler cpuSampler;
    private final Account nodeAccount;
    private final Account cpuAccount;
    private final Account reportedAccount;
    private final RollingAverage average = new RollingAverage();
    private final CrossCheck crossCheck = new CrossCheck();
    private final Map<String, Double> zoneJoules = new HashMap<>();
    private Set<Flag> doubts = Set.of();
    private @Nullable Baseline cpuBaseline;

    public Meter(Balances opening, MonotonicClock clock) {
        this(opening, clock, thread("sampler-node"), thread("sampler-cpu"));
    }

    Meter(Balances opening, MonotonicClock clock, Executor nodeThread, Executor cpuThread) {
        this.clock = clock;
        cpuBaseline = opening.cpuBaseline();
        nodeChain = new SourceChain(Component.Node, clock, null);
        nodeSampler = new Sampler(nodeChain, nodeThread, clock);
        cpuSampler = new Sampler(new SourceChain(Component.CpuAndMemory, clock, cpuBaseline), cpuThread, clock);
        long now = clock.nanos();
        nodeAccount = new Account(opening.node(), now);
        cpuAccount = new Account(opening.cpuAndMemory(), now);
        reportedAccount = new Account(opening.reported(), now);
    }

    private static Executor thread(String name) {
        return Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Gives the CPU's counters their first read, and returns whether there are any. */
    public boolean primeCounters(Plan plan, Duration patience) throws InterruptedException {
        cpuSampler.start(plan.cpuSources(), plan.interval());
        return cpuSampler.collect(patience.toNanos(), plan.interval()).baseline() != null;
    }

    /** Takes one sample. A read that outlasts the patience is picked up by a later call. */
    public Snapshot sample(Plan plan, Duration patience) throws InterruptedException {
        long giveUp = clock.nanos() + patience.toNanos();
        cpuSampler.start(plan.cpuSources(), plan.interval());
        nodeSampler.start(plan.nodeSources(), plan.interval());
        ChainSample node = nodeSampler.collect(giveUp - clock.nanos(), plan.interval());
        ChainSample cpu = cpuSampler.collect(giveUp - clock.nanos(), plan.interval());
        return fold(node, cpu, plan);
    }

    private Snapshot fold(ChainSample node, ChainSample cpu, Plan plan) {
        long now = clock.nanos();
        long lifetime = Plan.lifetime(plan.interval()).toNanos();
        Power nodePower = node.power() == null ? null : node.power().calibrated(plan.calibration());
        Span nodeSpan = node.span() == null ? null : node.span().scaled(plan.calibration());
        boolean reportNode = nodePower != null && (node.proven() || cpu.power() == null);
        Power reported = reportNode ? nodePower : cpu.power();
        Span reportedSpan = reportNode ? nodeSpan : cpu.span();

        book(nodeAccount, nodeSpan, now - lifetime);
        book(cpuAccount, cpu.span(), now - lifetime);
        book(reportedAccount, reportedSpan, now - lifetime);
        cpuBaseline = cpu.baseline();
        if (cpu.span() != null) {
            cpu.span().byCounter().forEach((zone, joules) -> zoneJoules.merge(zone, joules, Double::sum));
        }

        Double averageWatts =
                reported == null ? null : average.update(reported.source(), reported.watts(), reportedSpan, now);
        List<SourceReport> sources = Stream.concat(crossChecked(node, cpu).stream(), cpu.sources().stream())
                .toList();
        return new Snapshot(
                reported,
                averageWatts,
                nodePower,
                cpu.power(),
                sources,
                totals(),
                Map.copyOf(zoneJoules),
                now + lifetime);
    }

    private static void book(Account account, @Nullable Span span, long horizonNanos) {
        if (span != null) {
            account.book(span);
        }
        // No later reading can cover the time before the horizon, so an outage shows while it lasts.
        account.bookGapUntil(horizonNanos);
    }

    private List<SourceReport> crossChecked(ChainSample node, ChainSample cpu) {
        Power whole = node.power();
        if (whole == null || cpu.power() == null) {
            doubts = Set.of();
            return node.sources();
        }
        if (node.span() != null && cpu.span() != null) {
            doubts = crossCheck.observe(
                    whole.source(), whole.rawWatts(), cpu.power().watts());
        }
        return node.sources().stream()
                .map(report -> report.name().equals(whole.source()) ? report.flagged(doubts) : report)
                .toList();
    }

    /** See {@link Account#catchUpWith}. */
    public void catchUpWith(Totals published, double unreportedSeconds) {
        nodeAccount.catchUpWith(published.node(), unreportedSeconds);
        cpuAccount.catchUpWith(published.cpuAndMemory(), unreportedSeconds);
        reportedAccount.catchUpWith(published.reported(), unreportedSeconds);
    }

    public Totals totals() {
        return new Totals(nodeAccount.total(), cpuAccount.total(), reportedAccount.total());
    }

    public Balances balances() {
        return new Balances(nodeAccount.balance(), cpuAccount.balance(), reportedAccount.balance(), cpuBaseline);
    }

    /** Whether more samples are needed to compare the whole-node source with another. */
    public boolean awaitsSecondOpinion() {
        return nodeChain.awaitsSecondOpinion();
    }

    /** Each may hold one device handle. */
    public int readsInFlight() {
        return (nodeSampler.isReading() ? 1 : 0) + (cpuSampler.isReading() ? 1 : 0);
    }
}
