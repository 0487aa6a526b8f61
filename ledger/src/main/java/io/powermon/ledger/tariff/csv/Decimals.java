package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.tariff.csv.FileOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a column of numbers, in which one mark is the decimal mark and the other may group thousands. */
final class Decimals {
    private static final Pattern MISSING = Pattern.compile("|-|–|—|#?n/?[ae]|nan|null", Pattern.CASE_INSENSITIVE);

    /** Not the cent, which would change the unit. */
    private static final Pattern CURRENCY = Pattern.compile("^(-?)[\\p{Sc}&&[^¢]] ?| ?[\\p{Sc}&&[^¢]]$");

    private static final String NUMBER =
            "[-+]?(?:(?:\\d{1,15}|[1-9]\\d{0,2}(?:[%1$s '’]\\d{3}){1,4})(?:[%2$s]\\d{0,20})?|[%2$s]\\d{1,20})(?:[eE][-+]?\\d{1,2})?";
    private static final Pattern WITH_POINT = Pattern.compile(NUMBER.formatted(",", "."));
    private static final Pattern WITH_COMMA = Pattern.compile(NUMBER.formatted(".", ","));

    private Decimals() {}

    /** As grid operators and spreadsheets spell "no figure". */
    static boolean isMissing(String text) {
        return MISSING.matcher(text).matches();
    }

    static boolean isNumber(String text) {
        return read(text, DecimalMark.point).isPresent()
                || read(text, DecimalMark.comma).isPresent();
    }

    static BigDecimal read(Cell cell, DecimalMark mark) throws BadFile {
        return read(cell.text(), mark)
                .orElseThrow(() -> new BadFile(
                        cell, "is not a number" + (isNumber(cell.text()) ? " with a decimal " + mark : "")));
    }

    /** The one that some cell needs: 0,25 has a comma, but 1,250 could have either. */
    static DecimalMark markOf(List<Cell> cells) throws BadFile {
        Cell ambiguous = null;
        for (Cell cell : cells) {
            Optional<BigDecimal> withPoint = read(cell.text(), DecimalMark.point);
            Optional<BigDecimal> withComma = read(cell.text(), DecimalMark.comma);
            if (withPoint.isPresent() != withComma.isPresent()) {
                return withPoint.isPresent() ? DecimalMark.point : DecimalMark.comma;
            }
            if (ambiguous == null && !withPoint.equals(withComma)) {
                ambiguous = cell;
            }
        }
        if (ambiguous != null) {
            throw new BadFile(
                    ambiguous,
                    "is ambiguous: its mark may stand before decimals or thousands. Give --decimal point or --decimal comma");
        }
        return DecimalMark.point;
    }

    private static Optional<BigDecimal> read(String text, DecimalMark mark) {
        String bare = CURRENCY.matcher(text.replace('−', '-')).replaceFirst("$1");
        if (!(mark == DecimalMark.point ? WITH_POINT : WITH_COMMA).matcher(bare).matches()) {
            return Optional.empty();
        }
        String digits = mark == DecimalMark.point
                ? bare.replaceAll("[, '’]", "")
                : bare.replaceAll("[. '’]", "").replace(',', '.');
        return Optional.of(new BigDecimal(digits));
    }
}
