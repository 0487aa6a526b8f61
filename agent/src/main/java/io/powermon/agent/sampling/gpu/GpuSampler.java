package io.powermon.agent.sampling.gpu;

import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one GPU source on a thread of its own, one read at a time. A read that hangs keeps its thread, and nothing waits for it twice. */
final class GpuSampler {
    private final GpuSource source;
    private final Executor thread;
    private final MonotonicClock clock;
    private @Nullable CompletableFuture<Result> pending;
    private long startedNanos;
    private boolean justStarted;
    private @Nullable Result last;
    private volatile @Nullable KernelTask task;

    record Result(TimedRead<List<GpuRead>> reads, Duration pause) {}

    GpuSampler(GpuSource source, Executor thread, MonotonicClock clock) {
        this.source = source;
        this.thread = thread;
        this.clock = clock;
    }

    void startIfDue() {
        justStarted =
                pending == null && (last == null || clock.nanos() - last.reads.endNanos() >= last.pause.toNanos());
        if (justStarted) {
            startedNanos = clock.nanos();
            pending = CompletableFuture.supplyAsync(this::read, thread);
        }
    }

    private Result read() {
        if (task == null) {
            task = KernelTask.current();
        }
        TimedRead<List<GpuRead>> reads;
        try {
            reads = TimedRead.of(clock, source::read, GpuSampler::needExactTime);
        } catch (SourceFault fault) {
            List<GpuRead> failed = source.expected().stream()
                    .<GpuRead>map(id -> new GpuRead.Failed(id, fault))
                    .toList();
            reads = new TimedRead<>(failed, clock.nanos(), 0);
        }
        return new Result(reads, source.pause());
    }

    private static boolean needExactTime(List<GpuRead> reads) {
        return reads.stream()
                .anyMatch(read -> read instanceof GpuRead.Measured measured
                        && measured.reading().needsExactTime());
    }

    /** A result that no earlier call returned. */
    Optional<Result> collect(long timeoutNanos) throws InterruptedException {
        if (pending == null) {
            return Optional.empty();
        }
        try {
            last = pending.get(justStarted ? Math.max(0, timeoutNanos) : 0, TimeUnit.NANOSECONDS);
            pending = null;
            return Optional.of(last);
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (ExecutionException e) {
            throw new IllegalStateException("a sampler failed", e);
        }
    }

    List<String> ids() {
        return last == null
                ? source.expected()
                : last.reads.value().stream().map(GpuRead::id).toList();
    }

    Duration pause() {
        return last == null ? Duration.ZERO : last.pause;
    }

    /** Why the last result no longer stands, if it does not. */
    Optional<SourceFault> overdue(Duration lifetime) {
        long now = clock.nanos();
        if (pending == null || (last != null && now - last.reads.endNanos() <= lifetime.toNanos())) {
            return Optional.empty();
        }
        String rest = isUninterruptible()
                ? " in the kernel, where a restart cannot end it; if it lasts, reboot the node"
                : "; check the GPU's driver";
        return Optional.of(hang().map(time -> SourceFault.failing(
                        "a read of %s has hung for %d s%s".formatted(source.name(), time.toSeconds(), rest)))
                .orElseGet(() -> new SourceFault(SourceState.Starting, "a slow read is still under way")));
    }

    /** An agent that cannot end is not replaced, so evicting it would cost the node its other readings too. */
    Optional<Duration> hangThatARestartEnds() {
        return hang().filter(any -> !isUninterruptible());
    }

    private Optional<Duration> hang() {
        Duration time = Duration.ofNanos(clock.nanos() - startedNanos);
        return isReading() && time.compareTo(GpuMeter.HUNG_AFTER) > 0 ? Optional.of(time) : Optional.empty();
    }

    private boolean isUninterruptible() {
        return task != null && task.isUninterruptible();
    }

    boolean isReading() {
        return pending != null && !pending.isDone();
    }
}
