package io.powermon.capture;

import io.powermon.capture.Capture.Exchange;
import io.powermon.capture.Capture.Round;
import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Asks the devices, and keeps their answers. Several threads may ask at once. */
public final class Recorder extends Tap {
    private static final long HANG_NANOS = Duration.ofSeconds(2).toNanos();

    private final Thread owner = Thread.currentThread();
    private final Map<Thread, Long> openSinceNanos = new ConcurrentHashMap<>();
    private final MonotonicClock clock;
    private final long startNanos;
    private final List<Round> rounds = new ArrayList<>(List.of(new Round(0, new ArrayList<>())));
    private int asked;

    public Recorder(MonotonicClock clock) {
        this.clock = clock;
        startNanos = clock.nanos();
    }

    @Override
    public Answer ask(String question, Supplier<Answer> device) {
        // Kept before it is asked, so that a question that hangs is in the capture.
        List<Exchange> exchanges;
        int index;
        synchronized (this) {
            exchanges = ++asked > Capture.MAX_EXCHANGES
                    ? new ArrayList<>()
                    : rounds.get(rounds.size() - 1).exchanges();
            index = exchanges.size();
            exchanges.add(new Exchange(nanos(), question, Answer.hung(question)));
            openSinceNanos.put(Thread.currentThread(), clock.nanos());
        }
        Answer answer = device.get();
        answered(clock.nanos() - startNanos);
        synchronized (this) {
            openSinceNanos.remove(Thread.currentThread());
            exchanges.set(index, new Exchange(nanos(), question, answer));
        }
        return answer;
    }

    /** While a question hangs, the thread that waits for the others sees the true time, or it would take old readings for new. */
    @Override
    public long nanos() {
        long now = clock.nanos();
        boolean waitsInVain = owner.equals(Thread.currentThread())
                && openSinceNanos.values().stream().anyMatch(since -> now - since > HANG_NANOS);
        return waitsInVain ? now - startNanos : super.nanos();
    }

    /** Whether two more rounds like the largest would fit. */
    public synchronized boolean hasRoom() {
        int largest = rounds.stream()
                .mapToInt(round -> round.exchanges().size())
                .max()
                .orElse(0);
        return asked + 2 * largest <= Capture.MAX_EXCHANGES;
    }

    /** For a question that has been asked already. */
    public void keep(String question, Answer answer) {
        ask(question, () -> answer);
    }

    /** Whether any answer so far was no fault. */
    public synchronized boolean hasAnswer() {
        return rounds.stream().flatMap(round -> round.exchanges().stream()).anyMatch(each -> each.fault() == null);
    }

    @Override
    public boolean pause(Duration duration) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        synchronized (this) {
            var round = new Round(clock.nanos() - startNanos, new ArrayList<>());
            rounds.add(round);
            roundBegan(round.nanos());
        }
        return true;
    }

    public synchronized Capture finish(
            String program, String version, Map<String, String> options, List<String> printed) throws CaptureException {
        if (asked > Capture.MAX_EXCHANGES || rounds.size() > Capture.MAX_ROUNDS) {
            throw new CaptureException("a capture holds at most %d answers in %d rounds; take fewer samples"
                    .formatted(Capture.MAX_EXCHANGES, Capture.MAX_ROUNDS));
        }
        List<Round> copies = rounds.stream()
                .map(round -> new Round(round.nanos(), List.copyOf(round.exchanges())))
                .toList();
        return new Capture(Capture.FORMAT, program, version, options, printed, copies);
    }
}
