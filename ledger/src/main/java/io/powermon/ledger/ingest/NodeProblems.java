package io.powermon.ledger.ingest;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.ledger.db.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * Stores what is wrong with each node's records, and reads it back for the status, so that a restart of the operator
 * does not hide it.
 */
public final class NodeProblems {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** A day, so that somebody sees it. */
    private static final Duration SET_ASIDE_SHOWS = Duration.ofDays(1);

    /** Longer than between two records, so that it shows without a break while the clock is wrong. */
    private static final Duration WRONG_CLOCK_SHOWS = Duration.ofHours(1);

    /** So that one node cannot fill the disk. */
    private static final int SET_ASIDE_PER_NODE = 100;

    private NodeProblems() {}

    /** Keeps the period, which is in no sum. */
    static void setAside(Handle sql, String node, String reason, Period period, long now) {
        if (Sql.number(sql.select("SELECT COUNT(*) FROM set_aside WHERE node = ?", node))
                        .orElse(0L)
                < SET_ASIDE_PER_NODE) {
            sql.execute(
                    "INSERT INTO set_aside (node, noted, reason, content) VALUES (?, ?, ?, ?)",
                    node,
                    now,
                    reason,
                    JSON.valueToTree(period).toString());
        }
        store(
                sql,
                node,
                "SetAside",
                reason + "; that time counts as not measured. Check its sensors and its agent's log",
                now + SET_ASIDE_SHOWS.toSeconds());
    }

    static void wrongClock(Handle sql, String node, String problem, long now) {
        store(sql, node, "WrongClock", problem + "; check its time service (NTP)", now + WRONG_CLOCK_SHOWS.toSeconds());
    }

    private static void store(Handle sql, String node, String kind, String message, long expires) {
        sql.execute("""
                INSERT INTO node_problems (node, kind, message, expires) VALUES (?, ?, ?, ?) ON CONFLICT (node, kind) DO UPDATE
                SET message = excluded.message, expires = excluded.expires""", node, kind, message, expires);
    }

    /** The cause and the remedy, by node. */
    public static Map<String, String> current(Handle sql, Instant now) {
        // One that lasts too long was noted under a wrong clock.
        return sql.select(
                        "SELECT node, message FROM node_problems WHERE expires > ? AND expires <= ? ORDER BY kind",
                        now.getEpochSecond(),
                        now.plus(SET_ASIDE_SHOWS).plus(WRONG_CLOCK_SHOWS).getEpochSecond())
                .map((row, context) -> Map.entry(row.getString("node"), row.getString("message")))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> first + "; also, " + second));
    }
}
