package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.tariff.Factor;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a file's prices are for. Markets quote a MWh, and bills a kWh. */
public enum PriceUnit {
    kWh(0),
    MWh(3),
    /** Hundredths of the currency, for a kWh. */
    cents(2);

    private static final Pattern CENTS =
            Pattern.compile("(?iu)(?<![a-z])(ct|c|cents?|p|pence|øre|öre|rp)\\.? ?(/|per) ?kWh");

    private static final Pattern NOT_GRAMS_OR_PUE =
            Pattern.compile("(?iu)\\p{Sc}|\\b(EUR|USD|GBP|lbs?|tonnes?|t)(\\b|CO)|\\bkg[^/]*(/|per) ?kWh");

    /** As in {@code USD/MWh} and {@code SpotPriceDKK}. */
    private static final Pattern CODE = Pattern.compile("(?<![A-Z])[A-Z]{3}(?= ?(/|per ) ?[kM]Wh|[)\\]]?$)");

    private final int decimalsLeft;

    PriceUnit(int decimalsLeft) {
        this.decimalsLeft = decimalsLeft;
    }

    /** The unit of a file's figures: the given one, if its heading agrees. Those that are no prices need no conversion. */
    static PriceUnit of(Factor factor, @Nullable PriceUnit given, String heading) throws BadFile {
        if (factor != Factor.price) {
            if (given != null) {
                throw new BadFile("--unit is only for prices");
            }
            if (NOT_GRAMS_OR_PUE.matcher(heading).find()) {
                throw new BadFile(
                        "the file's heading names a unit that does not fit. co2 is in grams for a kWh, which equals kg for a MWh, and pue has none");
            }
            return kWh;
        }
        if (given == null) {
            throw new BadFile("say what the prices are for: --unit kWh, --unit MWh or --unit cents");
        }
        PriceUnit named = namedIn(heading).orElse(given);
        if (named != given) {
            throw new BadFile("the file's heading says --unit %s, and not %s".formatted(named, given));
        }
        return given;
    }

    /** Markets publish in several currencies, side by side. */
    static void requireCurrency(String currency, String heading) throws BadFile {
        List<String> named = CODE.matcher(heading.replace("€", " EUR").replace("£", " GBP"))
                .results()
                .map(MatchResult::group)
                .filter(code -> Currency.getAvailableCurrencies().stream()
                        .anyMatch(known -> known.getCurrencyCode().equals(code)))
                .toList();
        if (!currency.isEmpty() && !named.isEmpty() && !named.contains(currency)) {
            throw new BadFile(
                    "the file's heading says %s, and accounting.currency is %s".formatted(named.get(0), currency));
        }
    }

    private static Optional<PriceUnit> namedIn(String heading) {
        if (CENTS.matcher(heading).find()) {
            return Optional.of(cents);
        }
        return Stream.of(MWh, kWh)
                .filter(unit ->
                        heading.toLowerCase(Locale.ROOT).contains(unit.name().toLowerCase(Locale.ROOT)))
                .findFirst();
    }

    BigDecimal perKwh(BigDecimal price) {
        return price.movePointLeft(decimalsLeft);
    }
}
