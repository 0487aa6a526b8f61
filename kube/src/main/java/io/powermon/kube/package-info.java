/** What the operator and the meter share: a client whose watches cannot freeze, and the election of a leader. */
@NullMarked
package io.powermon.kube;

import org.jspecify.annotations.NullMarked;
