/** Decides which waiting write goes next and when, within the write budget. */
@NullMarked
package io.powermon.operator.kube.write.model;

import org.jspecify.annotations.NullMarked;
