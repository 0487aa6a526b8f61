package io.powermon.ledger.export;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes one row's values, in the order of the columns, and writes them in one format. Null means unknown. */
interface Cells {
    void text(@Nullable String value) throws IOException;

    /** Takes digits that are good in both CSV and JSON, and must not keep them. */
    void number(@Nullable CharSequence digits) throws IOException;

    void truth(boolean value) throws IOException;
}
