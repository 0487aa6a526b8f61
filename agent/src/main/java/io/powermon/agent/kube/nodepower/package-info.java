/** The agent's one object in the API: settings come from its spec, and reports go into its status. */
@NullMarked
package io.powermon.agent.kube.nodepower;

import org.jspecify.annotations.NullMarked;
