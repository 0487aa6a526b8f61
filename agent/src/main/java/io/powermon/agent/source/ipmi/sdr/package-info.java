/** IPMI sensors: the repository that describes them, the choice among them, and their conversion to watts. */
@NullMarked
package io.powermon.agent.source.ipmi.sdr;

import org.jspecify.annotations.NullMarked;
