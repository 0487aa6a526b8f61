/** Converts what earlier releases stored. It uses none of the ledger's other classes, since those follow the present schema. */
@NullMarked
package io.powermon.ledger.db.migration;

import org.jspecify.annotations.NullMarked;
