/** The rules that all statuses share, for their conditions, their age and their changes. */
@NullMarked
package io.powermon.operator.kube.model;

import org.jspecify.annotations.NullMarked;
