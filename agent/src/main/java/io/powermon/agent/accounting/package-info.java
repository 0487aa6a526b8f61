/** Runs the split after each sample, and hands its periods over to the operator. */
@NullMarked
package io.powermon.agent.accounting;

import org.jspecify.annotations.NullMarked;
