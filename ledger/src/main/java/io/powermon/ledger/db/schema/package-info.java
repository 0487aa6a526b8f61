/** The meaning of the stored values, which writers and reports share. */
@NullMarked
package io.powermon.ledger.db.schema;

import org.jspecify.annotations.NullMarked;
