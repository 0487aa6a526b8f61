package io.powermon.ledger.export;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes one row's values, in the order of the columns, and writes them in one format. Null means unknown. */
interface Cells {
    void text(@Nullable String value) throws IOException;

    /** Takes a plain decimal, which both CSV and JSON can hold as it is. */
    void number(@Nullable String digits) throws IOException;

    void bool(boolean value) throws IOException;
}
