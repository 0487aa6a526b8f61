/** Closes and reopens months, loads tariffs, and keeps the record of both. */
@NullMarked
package io.powermon.ledger.billing;

import org.jspecify.annotations.NullMarked;
