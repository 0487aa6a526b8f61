package io.powermon.ledger.db;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;

/** What Jdbi takes several steps for. */
public final class Sql {
    private static final int KEYS_PER_QUERY = 250;
    /** A batch holds its rows on the heap until it is run. */
    private static final int ROWS_PER_BATCH = 10_000;

    private Sql() {}

    public interface Reader<T> {
        T in(ResultSet row) throws SQLException;
    }

    public interface RowHandler {
        void accept(ResultSet row) throws SQLException;
    }

    /** It makes no object for a row, since there may be millions. */
    public static void forEachRow(Query query, RowHandler handler) {
        query.reduceResultSet(handler, (same, row, context) -> {
            handler.accept(row);
            return same;
        });
    }

    public static <T> void updateEach(
            Handle sql, String statement, Collection<T> items, BiConsumer<PreparedBatch, T> bind) {
        try (PreparedBatch batch = sql.prepareBatch(statement)) {
            for (T item : items) {
                bind.accept(batch, item);
                batch.add();
                if (batch.size() == ROWS_PER_BATCH) {
                    batch.execute();
                }
            }
            batch.execute();
        }
    }

    /** The query has {@code IN (<keys>)}. */
    public static <T> List<T> selectIn(Handle sql, String query, Collection<String> keys, RowMapper<T> mapper) {
        List<String> all = List.copyOf(keys);
        List<T> rows = new ArrayList<>();
        for (int first = 0; first < all.size(); first += KEYS_PER_QUERY) {
            sql.createQuery(query)
                    .bindList("keys", all.subList(first, Math.min(first + KEYS_PER_QUERY, all.size())))
                    .map(mapper)
                    .forEach(rows::add);
        }
        return rows;
    }

    /** The one number that a query selects. Empty if that is null, or there is no row. */
    public static Optional<Long> number(Query query) {
        return query.mapTo(Long.class).findOne();
    }
}
