package io.powermon.ledger.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.Schedule;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** A month whose reports no longer change. It keeps its bounds, its terms and its tariffs. */
public record ClosedMonth(YearMonth name, Interval time, Terms terms) {
    private static final ObjectMapper JSON = new ObjectMapper();

    private record StoredTerms(
            String zone,
            ReportRequest.@Nullable Idle idle,
            String currency,
            String cluster,
            List<String> sharedNamespaces) {}

    /** In the order of time. */
    public static List<ClosedMonth> all(Handle sql) {
        return sql.select("SELECT name, starts, ends, terms FROM months WHERE state = 'Closed' ORDER BY starts")
                .map((row, context) -> {
                    StoredTerms terms = parse(row.getString("terms"), new TypeReference<>() {});
                    return new ClosedMonth(
                            YearMonth.parse(row.getString("name")),
                            Interval.in(row),
                            new Terms(
                                    ZoneId.of(terms.zone),
                                    terms.idle,
                                    terms.currency,
                                    terms.cluster,
                                    terms.sharedNamespaces));
                })
                .list();
    }

    /** Only of the factors that it has some figure of. */
    public Map<Factor, Schedule> rates(Handle sql) {
        String json = sql.select("SELECT rates FROM months WHERE name = ?", name.toString())
                .mapTo(String.class)
                .one();
        Map<Factor, Schedule> rates = new EnumMap<>(Factor.class);
        parse(json, new TypeReference<Map<Factor, Map<Long, String>>>() {}).forEach((factor, texts) -> {
            NavigableMap<Long, Optional<BigDecimal>> changes = new TreeMap<>();
            texts.forEach((second, text) -> changes.put(
                    second,
                    Optional.of(text)
                            .filter(any -> !any.isEmpty())
                            .map(figure -> new BigDecimal(figure).stripTrailingZeros())));
            rates.put(factor, new Schedule(changes));
        });
        return rates;
    }

    public void store(Handle sql, Map<Factor, Schedule> rates) {
        ObjectNode texts = JSON.createObjectNode();
        rates.forEach((factor, schedule) -> {
            ObjectNode changes = texts.putObject(factor.name());
            schedule.changes()
                    .forEach((second, figure) -> changes.put(
                            second.toString(),
                            figure.map(BigDecimal::toPlainString).orElse("")));
        });
        var stored = new StoredTerms(
                terms.zone().getId(), terms.idle(), terms.currency(), terms.cluster(), terms.sharedNamespaces());
        sql.execute("DELETE FROM months WHERE name = ?", name.toString());
        sql.execute(
                "INSERT INTO months VALUES (?, 'Closed', ?, ?, '', ?, ?)",
                name.toString(),
                time.starts(),
                time.ends(),
                JSON.valueToTree(stored).toString(),
                texts.toString());
    }

    private static <T> T parse(String json, TypeReference<T> type) {
        try {
            return JSON.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new LedgerException("a closed month is damaged: " + e.getOriginalMessage());
        }
    }
}
