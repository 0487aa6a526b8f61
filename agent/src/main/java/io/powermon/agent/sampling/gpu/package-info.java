/** Turns the GPU sources' reads into each GPU's power, state and energy. */
@NullMarked
package io.powermon.agent.sampling.gpu;

import org.jspecify.annotations.NullMarked;
