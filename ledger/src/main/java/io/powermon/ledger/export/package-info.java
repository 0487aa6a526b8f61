/** Writes a report as CSV or JSON. */
@NullMarked
package io.powermon.ledger.export;

import org.jspecify.annotations.NullMarked;
