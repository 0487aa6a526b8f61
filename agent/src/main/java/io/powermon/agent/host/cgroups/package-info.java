/** What ran on the node: CPU time by pod, and the pods' names. */
@NullMarked
package io.powermon.agent.host.cgroups;

import org.jspecify.annotations.NullMarked;
