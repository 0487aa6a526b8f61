package io.powermon.ledger.tariff.csv;

import java.util.AbstractList;
import java.util.List;
import java.util.function.Function;

/** A cell's text, and the line of the file that it is on. */
record Cell(long line, String text) {
    /** A column whose cells are made when they are asked for, so that a large file is not held twice. */
    static <T> List<Cell> column(List<T> rows, Function<T, Cell> cellOf) {
        return new AbstractList<>() {
            @Override
            public Cell get(int row) {
                return cellOf.apply(rows.get(row));
            }

            @Override
            public int size() {
                return rows.size();
            }
        };
    }
}
