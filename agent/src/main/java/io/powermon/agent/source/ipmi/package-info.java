/** Talking to the BMC through the Linux OpenIPMI driver, and the sources that need one command. */
@NullMarked
package io.powermon.agent.source.ipmi;

import org.jspecify.annotations.NullMarked;
