package io.powermon.ledger.tariff.csv;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What a user says about a file, where the file itself leaves it open. Each may be null.
 *
 * @param unit of prices
 * @param column of the figures: a part of its heading, or its number from 1
 * @param zone of times that have no offset
 */
public record FileOptions(
        @Nullable PriceUnit unit,
        @Nullable String column,
        @Nullable DateOrder dates,
        @Nullable DecimalMark decimal,
        @Nullable ZoneId zone) {

    public enum DateOrder {
        dmy,
        mdy
    }

    public enum DecimalMark {
        point,
        comma
    }
}
