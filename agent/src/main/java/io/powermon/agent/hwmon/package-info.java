/** Power and energy from the kernel's hardware monitors. */
@NullMarked
package io.powermon.agent.hwmon;

import org.jspecify.annotations.NullMarked;
