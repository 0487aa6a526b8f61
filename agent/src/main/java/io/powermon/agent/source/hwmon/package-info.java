/** Power and energy from the kernel's hardware monitors. */
@NullMarked
package io.powermon.agent.source.hwmon;

import org.jspecify.annotations.NullMarked;
