/** Standard conditions, for every kind. */
@NullMarked
package io.powermon.operator.controller.conditions;

import org.jspecify.annotations.NullMarked;
