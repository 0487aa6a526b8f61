/** What every hardware source has in common: one interface, two kinds of reading, and a typed fault. */
@NullMarked
package io.powermon.agent.source;

import org.jspecify.annotations.NullMarked;
