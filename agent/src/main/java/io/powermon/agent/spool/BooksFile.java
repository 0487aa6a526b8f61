package io.powermon.agent.spool;

import io.powermon.agent.split.Books;
import io.powermon.agent.split.Terms;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code accounting/books.json}. A change to this record, or to any that it holds, is a change of format.
 *
 * @param nextSequence spooled periods from this number on were written just before a crash, and are still in the books
 * @param terms null while accounting is off. They let the agent go on when it restarts while the API server is away
 */
public record BooksFile(
        int version,
        String node,
        String epoch,
        long nextSequence,
        @Nullable Terms terms,
        Books books) {
    public static final int VERSION = 1;
}
