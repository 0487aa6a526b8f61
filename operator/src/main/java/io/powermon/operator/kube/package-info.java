/** Reads the cluster: caches, leader election, and whether the caches are current. */
@NullMarked
package io.powermon.operator.kube;

import org.jspecify.annotations.NullMarked;
