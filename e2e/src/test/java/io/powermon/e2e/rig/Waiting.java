package io.powermon.e2e.rig;

import java.time.Duration;
import java.util.Optional;
import org.awaitility.core.ThrowingRunnable;

/** Tests wait on conditions. The limits only end a test that has already failed. */
public final class Waiting {
    static final Duration LIMIT = Duration.ofMinutes(10);
    private static final Duration PAUSE = Duration.ofMillis(400);

    /** Twice the product's longest timer that a test waits for. A soak's steps are longer. */
    private static final Duration PATIENCE = Duration.ofMinutes(Project.length(10, 3));

    /** Its cause is the assertion's last failure. */
    public static final class GaveUp extends AssertionError {
        private static final long serialVersionUID = 1;

        private GaveUp(String why, Throwable last) {
            super(why + "\nThe last failure: " + last, last);
        }
    }

    private Waiting() {}

    /** Repeats the assertion until it holds, a {@link Watch watched} process has died, or its failure no longer changes. */
    public static void eventually(ThrowingRunnable assertion) {
        repeat(assertion, PAUSE, Watch.longestPatience(PATIENCE), LIMIT);
    }

    /** Only the pauses count against the patience, so it lasts longer on a machine that makes the attempts slow. */
    static void repeat(ThrowingRunnable assertion, Duration pause, Duration patience, Duration limit) {
        long start = System.nanoTime();
        String previous = "";
        Duration unchanged = Duration.ZERO;
        while (true) {
            try {
                assertion.run();
                return;
            } catch (GaveUp ofInnerWait) {
                throw ofInnerWait;
            } catch (Throwable failure) {
                unchanged = failure.toString().equals(previous) ? unchanged.plus(pause) : Duration.ZERO;
                previous = failure.toString();
                Optional<String> death = Watch.firstDeath();
                if (death.isPresent()) {
                    throw new GaveUp(death.get(), failure);
                } else if (unchanged.compareTo(patience) >= 0) {
                    throw new GaveUp("Nothing has changed for " + patience.toSeconds() + " s.", failure);
                } else if (System.nanoTime() - start >= limit.toNanos()) {
                    throw new GaveUp("It still fails after " + limit.toSeconds() + " s.", failure);
                }
                sleep(pause, failure);
            }
        }
    }

    private static void sleep(Duration pause, Throwable last) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new GaveUp("The wait was interrupted.", last);
        }
    }
}
