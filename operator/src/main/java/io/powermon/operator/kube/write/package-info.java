/** Sends the leader's writes to the API server, through one queue. */
@NullMarked
package io.powermon.operator.kube.write;

import org.jspecify.annotations.NullMarked;
