/** Sets up the Kubernetes client and the leader election. */
@NullMarked
package io.powermon.operator.kube.client;

import org.jspecify.annotations.NullMarked;
