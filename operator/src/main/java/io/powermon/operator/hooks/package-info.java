/** The commands that the chart's hooks run: the install check and the uninstaller. */
@NullMarked
package io.powermon.operator.hooks;

import org.jspecify.annotations.NullMarked;
