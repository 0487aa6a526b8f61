package io.powermon.operator.hooks;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Waits for a problem to end, up to a time limit. A hook must end whatever the cluster does. */
final class Polling {
    private Polling() {}

    /** Returns the problem that is still there when the time is up. */
    static Optional<String> untilNoProblem(Duration limit, Supplier<Optional<String>> look)
            throws InterruptedException {
        long giveUp = System.nanoTime() + limit.toNanos();
        Optional<String> problem = look.get();
        while (problem.isPresent() && System.nanoTime() - giveUp < 0) {
            Thread.sleep(1000);
            problem = look.get();
        }
        return problem;
    }
}
