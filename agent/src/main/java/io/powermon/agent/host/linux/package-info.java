/** The kernel's files and system calls, with their errors turned into faults. */
@NullMarked
package io.powermon.agent.host.linux;

import org.jspecify.annotations.NullMarked;
