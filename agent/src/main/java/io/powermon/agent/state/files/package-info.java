/** Writes the state folder so that a kill or a power cut leaves whole content. */
@NullMarked
package io.powermon.agent.state.files;

import org.jspecify.annotations.NullMarked;
