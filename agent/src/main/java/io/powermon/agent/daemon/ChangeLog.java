package io.powermon.agent.daemon;

import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.Printable;
import io.powermon.energy.reading.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.event.Level;

/** Logs a state when it changes, not each time that it is seen. */
public final class ChangeLog {
    private final Logger log;
    private final Map<String, Object> states = new HashMap<>();

    public ChangeLog(Logger log) {
        this.log = log;
    }

    void sources(Snapshot snapshot) {
        for (SourceReport source : snapshot.sources()) {
            SourceState state = source.state();
            boolean quiet =
                    state == SourceState.Starting || state == SourceState.Standby || snapshot.isHolding(source.name());
            if (!quiet && changed(source.name(), List.of(state, source.flags()))) {
                boolean trouble = state == SourceState.Failing
                        || state == SourceState.Busy
                        || state == SourceState.Denied
                        || !source.flags().isEmpty();
                log.atLevel(trouble ? Level.WARN : Level.INFO)
                        .log("{} is {}: {}", source.name(), state, source.explanation());
            }
        }
    }

    /** Logs when a problem begins and when it ends. */
    public void problem(String subject, @Nullable String problem) {
        problem(subject, problem, "");
    }

    /** Also logs when its gist changes. */
    void problem(String subject, @Nullable String problem, String gist) {
        states.putIfAbsent(subject, false);
        if (!changed(subject, problem == null ? false : gist)) {
            return;
        }
        if (problem == null) {
            log.info("{}: well again", subject);
        } else {
            log.warn("{}: {}", subject, Printable.of(problem));
        }
    }

    private boolean changed(String subject, Object state) {
        return !state.equals(states.put(subject, state));
    }
}
