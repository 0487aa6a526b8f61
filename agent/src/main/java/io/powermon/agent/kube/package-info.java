/** A small client for the API server. Each package below it writes one kind of object. */
@NullMarked
package io.powermon.agent.kube;

import org.jspecify.annotations.NullMarked;
