/** The interface of a power source. Each package below it reads one kind of hardware. */
@NullMarked
package io.powermon.agent.source;

import org.jspecify.annotations.NullMarked;
