/** The meter: reads the sources on threads of their own, chooses among them, and adds up their energy. */
@NullMarked
package io.powermon.agent.sampling;

import org.jspecify.annotations.NullMarked;
