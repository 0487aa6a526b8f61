/** Standard conditions, for every kind. */
@NullMarked
package io.powermon.operator.conditions;

import org.jspecify.annotations.NullMarked;
