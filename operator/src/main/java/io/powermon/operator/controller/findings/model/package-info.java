/** Says what is wrong across the fleet, by cause, for the page and the install check. */
@NullMarked
package io.powermon.operator.controller.findings.model;

import org.jspecify.annotations.NullMarked;
