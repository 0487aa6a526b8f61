/** Keeps the attribution state and the closed periods on the host, until the ledger has them. */
@NullMarked
package io.powermon.agent.state.spool;

import org.jspecify.annotations.NullMarked;
