/** Attributes energy after each sample, and spools the periods that this closes. */
@NullMarked
package io.powermon.agent.daemon.accounting;

import org.jspecify.annotations.NullMarked;
