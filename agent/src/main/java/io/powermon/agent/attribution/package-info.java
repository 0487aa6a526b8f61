/** Divides the node's metered energy among its pods, and learns its idle power. It does no I/O. */
@NullMarked
package io.powermon.agent.attribution;

import org.jspecify.annotations.NullMarked;
