/** Keeps the split's state and its closed periods on the host, until the ledger has them. */
@NullMarked
package io.powermon.agent.spool;

import org.jspecify.annotations.NullMarked;
