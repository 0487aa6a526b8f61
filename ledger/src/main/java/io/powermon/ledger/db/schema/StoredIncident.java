package io.powermon.ledger.db.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.api.Api;
import io.powermon.api.ApiJson;
import io.powermon.api.PowerBudgetStatus.Incident;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * An incident as the ledger has it.
 *
 * @param time up to its end, or else to when it was last seen to go on
 */
public record StoredIncident(Interval time, Incident incident) {

    private static final ObjectMapper JSON = ApiJson.lenient(new ObjectMapper());

    /** It is written again each minute while it goes on. */
    private static final long LONGEST_SILENCE_SECONDS = 180;

    public static StoredIncident of(Incident incident, Instant seen) {
        long starts = Api.instant(incident.startTime()).orElse(seen).getEpochSecond();
        return new StoredIncident(
                new Interval(
                        starts,
                        Math.max(
                                starts,
                                Api.instant(incident.endTime()).orElse(seen).getEpochSecond())),
                incident);
    }

    public static StoredIncident in(ResultSet row, StatementContext context) throws SQLException {
        try {
            return new StoredIncident(
                    new Interval(row.getLong("starts"), row.getLong("seen")),
                    JSON.readValue(row.getString("content"), Incident.class));
        } catch (JsonProcessingException e) {
            throw new SQLException("an incident is not JSON", e);
        }
    }

    public String content() {
        return JSON.valueToTree(incident).toString();
    }

    /** False also if its end was never seen, as when its budget was deleted. */
    public boolean goesOnAt(Instant now) {
        return incident.endTime() == null && now.getEpochSecond() - time.ends() <= LONGEST_SILENCE_SECONDS;
    }
}
