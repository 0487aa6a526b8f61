package io.powermon.api;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Builds a status's conditions. A transition time moves only when the status does. */
public final class Conditions {
    private static final int LONGEST_MESSAGE = 700;

    private final List<Condition> previous;
    private final long generation;
    private final Instant now;
    private final List<Condition> built = new ArrayList<>();

    public Conditions(List<Condition> previous, long generation, Instant now) {
        this.previous = previous;
        this.generation = generation;
        this.now = now;
    }

    /** Keeps a status bounded, whatever an agent or a kubelet has to say. */
    public static String shortened(String message) {
        return message.length() <= LONGEST_MESSAGE ? message : message.substring(0, LONGEST_MESSAGE - 3) + "...";
    }

    /** Whether the two say the same, apart from their messages. */
    public static boolean agree(List<Condition> some, List<Condition> others) {
        Function<Condition, String> gist =
                condition -> condition.type() + " " + condition.status() + " " + condition.reason();
        return some.stream().map(gist).toList().equals(others.stream().map(gist).toList());
    }

    public void set(String type, boolean holds, String reason, String message) {
        add(type, holds ? "True" : "False", reason, message);
    }

    public void setUnknown(String type, String reason, String message) {
        add(type, "Unknown", reason, message);
    }

    /** Leaves a condition as it was, if there was one. */
    public boolean keep(String type) {
        return before(type).map(built::add).orElse(false);
    }

    private void add(String type, String status, String reason, String message) {
        String since = before(type)
                .filter(old -> status.equals(old.status()))
                .map(Condition::lastTransitionTime)
                .orElseGet(() -> Api.timestamp(now));
        built.add(new Condition(type, status, reason, shortened(message), generation, since));
    }

    private Optional<Condition> before(String type) {
        return previous.stream()
                .filter(condition -> type.equals(condition.type()))
                .findFirst();
    }

    public List<Condition> build() {
        return List.copyOf(built);
    }
}
