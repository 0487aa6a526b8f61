package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.Tariff;
import io.powermon.ledger.tariff.TariffSettings;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * What the chart says to every report.
 *
 * @param tariffs of every factor, without their hourly series, which are in the ledger
 */
public record ReportSettings(Terms terms, StoredLabels labels, Map<Factor, Tariff> tariffs) {
    private static final Map<Factor, String> UNDATED =
            Map.of(Factor.pue, "PUE", Factor.price, "PRICE_PER_KWH", Factor.co2, "CO2_GRAMS_PER_KWH");

    /** From the operator's environment, which {@code powermon-ledger} shares. */
    public static ReportSettings of(Map<String, String> environment, StoredLabels labels) {
        try {
            Terms terms = Terms.of(environment);
            Map<Factor, BigDecimal> undated = new EnumMap<>(Factor.class);
            UNDATED.forEach((factor, name) ->
                    Terms.setting(environment, name).ifPresent(text -> undated.put(factor, new BigDecimal(text))));
            return new ReportSettings(
                    terms,
                    labels,
                    TariffSettings.parse(Terms.setting(environment, "TARIFFS").orElse("{}"), undated, terms.zone()));
        } catch (IllegalArgumentException e) {
            throw new LedgerException(String.valueOf(e.getMessage()));
        }
    }

    public ZoneId zone() {
        return terms.zone();
    }

    /** As it is now, for that range. */
    public Tariff tariff(Handle sql, Factor factor, Interval range) {
        return requireNonNull(tariffs.get(factor)).withHours(sql, factor, range);
    }
}
