/** The operator's view of the API server: caches, leadership, and whether what it sees is current. */
@NullMarked
package io.powermon.operator.kube;

import org.jspecify.annotations.NullMarked;
