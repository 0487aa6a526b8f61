package io.powermon.capture;

import static java.util.Objects.requireNonNull;

import io.powermon.capture.Capture.Exchange;
import io.powermon.capture.Capture.Round;
import io.powermon.energy.Printable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Answers from a capture, at once. Today's code may ask in another order, or more often, than the code that made it. So
 * a question gets its round's answers in turn, and then the last again. An answer from another round is given only if
 * it never changed: a counter's old value at a new time would make wrong watts.
 */
public final class Replay extends Tap {
    private static final int MAX_NAMED = 20;

    /** By the round's start, and then by question. */
    private final NavigableMap<Long, Map<String, Deque<Exchange>>> rounds = new TreeMap<>(Map.of(0L, new HashMap<>()));

    private final Map<String, Optional<Answer>> unchanging = new HashMap<>();
    private final Set<String> unanswered = new LinkedHashSet<>();

    /** A thread that hung asked nothing more. */
    private final Map<Thread, Answer> hangs = new HashMap<>();

    public Replay(Capture capture) {
        for (Round round : capture.rounds()) {
            var byQuestion = rounds.computeIfAbsent(round.nanos(), first -> new HashMap<>());
            for (Exchange exchange : round.exchanges()) {
                byQuestion
                        .computeIfAbsent(exchange.question(), first -> new ArrayDeque<>(1))
                        .add(exchange);
                unchanging.merge(
                        exchange.question(),
                        Optional.of(exchange.toAnswer()),
                        (earlier, later) -> earlier.equals(later) ? earlier : Optional.empty());
            }
        }
    }

    @Override
    public Answer ask(String question, Supplier<Answer> device) {
        return answer(question);
    }

    public synchronized Answer answer(String question) {
        Answer hang = hangs.get(Thread.currentThread());
        if (hang != null) {
            return hang;
        }
        // By the thread's own time, since a slow read goes on into later rounds.
        Deque<Exchange> answers =
                requireNonNull(rounds.floorEntry(nanos())).getValue().get(question);
        if (answers != null) {
            Exchange exchange = answers.size() > 1 ? answers.remove() : answers.element();
            answered(exchange.nanos());
            if (exchange.toAnswer().isHung()) {
                hangs.put(Thread.currentThread(), exchange.toAnswer());
            }
            return exchange.toAnswer();
        }
        return unchanging.getOrDefault(question, Optional.empty()).orElseGet(() -> {
            unanswered.add(question);
            return Answer.missing(question);
        });
    }

    @Override
    public synchronized boolean pause(Duration duration) {
        Long next = rounds.higherKey(roundNanos());
        if (next == null) {
            unanswered.add("a further sample");
            return false;
        }
        roundBegan(next);
        return true;
    }

    /** A line for each question that had no answer. */
    public synchronized List<String> warnings() {
        List<String> lines = new ArrayList<>();
        unanswered.stream()
                .limit(MAX_NAMED)
                .forEach(question ->
                        lines.add(Printable.of(Answer.missing(question).text())));
        if (unanswered.size() > MAX_NAMED) {
            lines.add("nor %d more questions".formatted(unanswered.size() - MAX_NAMED));
        }
        return lines;
    }
}
