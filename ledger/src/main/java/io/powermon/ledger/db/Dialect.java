package io.powermon.ledger.db;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.cache.internal.DefaultJdbiCacheBuilder;
import org.jdbi.v3.core.statement.ColonPrefixSqlParser;
import org.jdbi.v3.core.statement.StatementCustomizers;

/** What the two databases spell differently. A statement names these in angle brackets. */
enum Dialect {
    SQLITE(Map.of(
            "clustered", "WITHOUT ROWID",
            "hashed", "",
            "withGroupPower", "",
            "greatest", "MAX",
            "least", "MIN",
            "position", "INSTR",
            "empty", "DELETE FROM",
            // It has no aggregate for bitwise or.
            "flags",
                    IntStream.range(0, Dialect.FLAG_BITS)
                            .mapToObj(bit -> "MAX(flags & " + (1 << bit) + ")")
                            .collect(joining(" + ")))),
    POSTGRES(Map.of(
            "clustered", "",
            "hashed", "USING hash", // smaller than a tree, and takes texts of any length
            // One group's rows lie a page apart in the table, so a month of them is read from the index alone.
            "withGroupPower", "INCLUDE (mean_watts, highest_watts, limit_watts, measured_seconds, lower_bound_seconds)",
            "greatest", "GREATEST",
            "least", "LEAST",
            "position", "STRPOS",
            "empty", "TRUNCATE",
            "flags", "BIT_OR(flags)"));

    /** How many of the column {@code flags} are in use. */
    static final int FLAG_BITS = 10;

    private static final int ROWS_IN_MEMORY = 2000;

    /** A statement with a list of keys is large, and hardly ever repeated. */
    private static final int PARSED_STATEMENTS_KEPT = 100;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of
    private final Map<String, String> words;

    Dialect(Map<String, String> words) {
        this.words = words;
    }

    String word(String name) {
        return requireNonNull(words.get(name));
    }

    Jdbi configure(Jdbi jdbi) {
        words.forEach(jdbi::define);
        return jdbi.addCustomizer(StatementCustomizers.fetchSize(ROWS_IN_MEMORY))
                .setSqlParser(new ColonPrefixSqlParser(
                        DefaultJdbiCacheBuilder.builder().maxSize(PARSED_STATEMENTS_KEPT)));
    }
}
