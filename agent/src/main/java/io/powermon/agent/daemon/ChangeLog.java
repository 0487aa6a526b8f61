package io.powermon.agent.daemon;

import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.Printable;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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
            if (!snapshot.isHolding(source.name())) {
                state(source.name(), source.state(), source.flags(), source::explanation);
            }
        }
        snapshot.gpus().gpus().forEach(gpu -> state("GPU " + gpu.id(), gpu.state(), Set.of(), gpu::reason));
    }

    private void state(String subject, SourceState state, Set<Flag> flags, Supplier<String> explanation) {
        if (state != SourceState.Starting && state != SourceState.Standby && changed(subject, List.of(state, flags))) {
            boolean trouble = state == SourceState.Failing
                    || state == SourceState.Busy
                    || state == SourceState.Denied
                    || !flags.isEmpty();
            String why = explanation.get();
            log.atLevel(trouble ? Level.WARN : Level.INFO)
                    .log("{} is {}{}", subject, state, why.isEmpty() ? "" : ": " + why);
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
