package io.powermon.ledger.query;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a report multiplies its kWh by. Each that is given adds a column. Price and CO2 apply to the energy after PUE.
 */
public record Factors(
        @Nullable BigDecimal pue,
        @Nullable BigDecimal pricePerKwh,
        @Nullable BigDecimal co2GramsPerKwh) {
    public static final Factors NONE = new Factors(null, null, null);
}
