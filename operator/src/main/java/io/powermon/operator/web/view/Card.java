package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.query.Amount;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One headline figure, with a note below it. {@code tone} is a CSS class. */
public record Card(String title, String value, String note, String tone) {
    Card(String title, String value, String note) {
        this(title, value, note, "");
    }

    /** Cost and CO2, where their factors are set. An amount is empty if it is unknown. */
    static List<Card> ofAmounts(Map<Amount, Optional<BigDecimal>> amounts, String currency) {
        return Stream.of(Amount.cost, Amount.co2_kg)
                .filter(amounts::containsKey)
                .map(amount -> {
                    String title = amount == Amount.cost ? "Cost" : "CO2";
                    String unit = amount == Amount.cost ? currency : "kg";
                    return requireNonNull(amounts.get(amount))
                            .map(sum -> new Card(
                                    title, (Units.cost(sum) + " " + unit).strip(), "by the tariffs, after PUE"))
                            .orElse(new Card(
                                    title, "Unknown", "the tariff lacks a figure for some of this time", "Unknown"));
                })
                .toList();
    }

    static Card coverage(@Nullable Double coverage, String whoseTime) {
        return coverage == null
                ? new Card("Coverage", "Unknown", "no node time is due yet in this range", "Unknown")
                : new Card(
                        "Coverage",
                        Units.percent(coverage),
                        "of " + whoseTime + " time was measured",
                        coverage < 0.99 ? "Warning" : "");
    }
}
