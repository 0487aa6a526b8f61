/** Sets up the Kubernetes client, with a deadline on every watch. */
@NullMarked
package io.powermon.operator.kube.client;

import org.jspecify.annotations.NullMarked;
