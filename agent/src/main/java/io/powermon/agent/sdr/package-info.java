/** IPMI sensors: the repository that describes them, the choice among them, and their conversion to watts. */
@NullMarked
package io.powermon.agent.sdr;

import org.jspecify.annotations.NullMarked;
