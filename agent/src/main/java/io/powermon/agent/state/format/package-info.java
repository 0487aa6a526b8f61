/** The stored form of the state. It holds no type of the algorithms, so a refactoring of those cannot change it. */
@NullMarked
package io.powermon.agent.state.format;

import org.jspecify.annotations.NullMarked;
