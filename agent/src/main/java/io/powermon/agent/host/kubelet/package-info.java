/** Asks the kubelet's PodResources socket which devices each pod holds. */
@NullMarked
package io.powermon.agent.host.kubelet;

import org.jspecify.annotations.NullMarked;
