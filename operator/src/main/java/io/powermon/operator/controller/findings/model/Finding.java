package io.powermon.operator.controller.findings.model;

import java.util.List;
import java.util.Locale;

/**
 * One cause, and all that it affects.
 *
 * @param id stays the same for as long as the cause does
 * @param message the cause and its remedy. Where the messages differ, it is that of the one that it names
 */
public record Finding(String id, Topic topic, String reason, Kind kind, List<String> names, String message) {
    private static final int NAMED = 3;

    /** In the order in which to mend them, since each can cause the next. */
    public enum Topic {
        AGENTS("Monitors and agents"),
        READINGS("Nodes without a whole-node reading"),
        DOUBTS("Nodes with doubtful or incomplete figures"),
        BUDGETS("Budgets that cannot be judged"),
        ACCOUNTING("Gaps in accounting");

        private final String title;

        Topic(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }
    }

    /** What the names are of. A group's is {@code BUDGET/GROUP}. */
    public enum Kind {
        MONITOR,
        NODE,
        BUDGET,
        GROUP
    }

    /** Such as "1,200 nodes". */
    public String count() {
        return String.format(
                Locale.ROOT,
                "%,d %s%s",
                names.size(),
                kind.name().toLowerCase(Locale.ROOT),
                names.size() == 1 ? "" : "s");
    }

    public List<String> firstNames() {
        return names.subList(0, Math.min(NAMED, names.size()));
    }

    /** What follows the first names. Empty if they are all. */
    public String andMore() {
        return names.size() > NAMED ? String.format(Locale.ROOT, " and %,d more", names.size() - NAMED) : "";
    }
}
